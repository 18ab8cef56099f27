load("//bazel:heddle.bzl", "STATIC_CXX_RUNTIME", "heddle_library")

heddle_library(
    name = "vm",
    # Only the launcher refers to the JNI_* functions.
    alwayslink = True,
)

config_setting(
    name = "tsan",
    values = {"features": "tsan"},
    visibility = ["//visibility:public"],
)

cc_binary(
    name = "libjvm.so",
    additional_linker_inputs = ["exports.map"],
    linkopts = [
        "-Wl,-soname,libjvm.so",
        "-Wl,--version-script,$(location exports.map)",
        "-Wl,--disable-new-dtags,-rpath,$$ORIGIN/../heddle",
    ] + select({
        # The launcher holds the sanitizer's runtime, which must see the calls into the C++ runtime.
        ":tsan": [],
        "//conditions:default": STATIC_CXX_RUNTIME + ["-Wl,-z,defs"],
    }),
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [":vm"],
)
