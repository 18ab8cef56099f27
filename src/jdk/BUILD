load("//bazel:heddle.bzl", "heddle_library")

heddle_library(
    name = "jdk",
    # Only the JDK's libraries refer to the JVM_* functions.
    alwayslink = True,
)
