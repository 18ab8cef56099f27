"""Lets Bazel's own packages load without the Python rules."""

def py_binary(**_kwargs):
    pass

def py_test(**_kwargs):
    pass
