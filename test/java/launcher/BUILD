load("//bazel:java.bzl", "home_test", "java_classes")

java_classes(
    name = "classes",
    srcs = glob(["app/*.java"]),
)

[home_test(
    name = case,
    args = [case],
    data = glob(["modules/**"]) + [
        ":classes",
        "//examples",
        "//src/cli:heddle",
    ],
    script = "launcher_test.sh",
) for case in [
    "boot_class_path",
    "class_path",
    "corrupt_jar",
    "crash_report",
    "deadlock_dump",
    "environment_options",
    "example_mandelbrot",
    "example_philosophers",
    "gc_log",
    "heddle_run",
    "heddle_usage",
    "jar",
    "missing_main_class",
    "module_path",
    "smallest_stack",
    "truncated_class",
    "uncaught_exception",
    "version",
    "wrong_class_header",
    "wrong_flag",
]]
