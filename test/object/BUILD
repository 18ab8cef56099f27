load("//bazel:heddle.bzl", "heddle_unit_tests")

heddle_unit_tests(name = "object")
