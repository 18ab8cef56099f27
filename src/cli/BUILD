load("//bazel:heddle.bzl", "STATIC_CXX_RUNTIME")

cc_binary(
    name = "heddle",
    srcs = glob(["**/*.cc"]),
    # CLI11 is slow to optimise, and reports through exceptions.
    copts = ["-O0"],
    features = ["exceptions"],
    linkopts = STATIC_CXX_RUNTIME,
    visibility = ["//visibility:public"],
    deps = [
        "//bazel:fmt",
        "//src/base",
        "@toolchain//:cli11",
    ],
)
