load("@heddle//bazel:clang_config.bzl", "clang_config")
load(":flags.bzl", "COMPILE_FLAGS")

package(default_visibility = ["//visibility:public"])

exports_files(["pins.yml"])

clang_config(
    name = "clang_config",
    cxx_flags = COMPILE_FLAGS,
)

cc_toolchain(
    name = "clang_tools",
    all_files = "pins.yml",
    ar_files = "pins.yml",
    as_files = "pins.yml",
    compiler_files = "pins.yml",
    dwp_files = "pins.yml",
    linker_files = "pins.yml",
    objcopy_files = "pins.yml",
    strip_files = "pins.yml",
    toolchain_config = ":clang_config",
)

toolchain(
    name = "clang",
    toolchain = ":clang_tools",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)

# Each library lists its entry headers, so that layering_check rejects a package that does not depend on it.

cc_library(
    name = "atomic_ops",
    hdrs = ["include/atomic_ops.h"],
    linkopts = ["-Wl,--as-needed,-latomic_ops"],
)

cc_library(
    name = "boost_context",
    hdrs = [
        "include/boost/context/detail/fcontext.hpp",
        "include/boost/context/fiber.hpp",
    ],
    linkopts = ["-Wl,--as-needed,-lboost_context"],
)

cc_library(
    name = "cli11",
    hdrs = ["include/CLI/CLI.hpp"],
)

cc_library(
    name = "ffi",
    hdrs = ["include/ffi.h"],
    linkopts = ["-l:libffi.a"],
)

cc_library(
    name = "gtest",
    linkopts = [
        "-lgtest_main",
        "-lgmock",
        "-lgtest",
    ],
)

cc_library(
    name = "json",
    hdrs = ["include/nlohmann/json.hpp"],
)

cc_library(
    name = "mimalloc",
    hdrs = ["include/mimalloc.h"],
    linkopts = ["-Wl,--as-needed,-lmimalloc"],
)

cc_library(
    name = "rapidcheck",
    linkopts = ["-lrapidcheck"],
)

cc_library(
    name = "xbyak",
    hdrs = [
        "include/xbyak/xbyak.h",
        "include/xbyak/xbyak_util.h",
    ],
)

cc_library(
    name = "zlib",
    hdrs = ["include/zlib.h"],
    linkopts = ["-l:libz.a"],
)
