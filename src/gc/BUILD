load("//bazel:heddle.bzl", "heddle_library")

heddle_library(name = "gc")
