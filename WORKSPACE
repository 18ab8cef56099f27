workspace(name = "heddle")

load("//bazel:repositories.bzl", "toolchain_repository")

# Bazel's built-in rules load these three and would download them. Heddle needs nothing from them.
local_repository(
    name = "bazel_skylib",
    path = "bazel/stubs/bazel_skylib",
)

local_repository(
    name = "rules_cc",
    path = "bazel/stubs/rules_cc",
)

local_repository(
    name = "rules_python",
    path = "bazel/stubs/rules_python",
)

toolchain_repository(name = "toolchain")

register_toolchains("@toolchain//:clang")
