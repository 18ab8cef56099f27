cc_library(
    name = "fmt",
    srcs = ["fmt_library.cc"],
    linkstatic = True,
    visibility = ["//visibility:public"],
)
