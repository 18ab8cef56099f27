filegroup(
    name = "examples",
    srcs = glob(["*.java"]),
    visibility = ["//test:__subpackages__"],
)
