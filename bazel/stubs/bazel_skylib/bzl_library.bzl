"""Lets Bazel's own packages load without Skylib."""

def bzl_library(**_kwargs):
    pass
