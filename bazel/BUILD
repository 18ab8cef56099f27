cc_library(
    name = "fmt",
    srcs = ["fmt_library.cc"],
    linkstatic = True,
    visibility = ["//visibility:public"],
)

exports_files(["make_home.sh"])
