load("//bazel:java.bzl", "java_program_tests", "mode")

package(default_visibility = ["//test/java:__subpackages__"])

exports_files([
    "home.sh",
    "run_program.sh",
])

cc_binary(
    name = "tsan/java",
    srcs = ["tsan/launcher.cc"],
    linkopts = ["-Wl,--disable-new-dtags,-rpath,$$ORIGIN/../lib/heddle"],
)

MODES = {
    "comp": mode(
        ["-Xcomp"],
        [
            "ClassFileVersions",
            "ClassInitOrder",
            "EveryBytecode",
            "FinallyAndUnwinding",
            "LockHandOvers",
            "StackTraces",
        ],
    ),
    "default": mode([]),
    "int": mode(["-Xint"]),
    # The ones that also run under ThreadSanitizer.
    "small": mode(
        [
            "-Xint",
            "-Xmx64m",
        ],
        [
            "CollectWhileRunning",
            "CustomLoaders",
            "LockHandOvers",
            "VirtualThreadBasics",
        ],
        tags = ["tsan"],
    ),
    "stress_deopt": mode(
        ["-XX:+StressDeopt"],
        [
            "DeoptWithLocks",
            "EveryBytecode",
            "FinallyAndUnwinding",
            "OsrUnderPressure",
            "RangeCheckEdges",
        ],
    ),
    "stress_gc": mode(
        ["-XX:+StressGC"],
        [
            "CollectWhileRunning",
            "CustomLoaders",
            "HiddenClasses",
            "LockHandOvers",
            "VarHandleModes",
        ],
    ),
    "stress_locks": mode(
        ["-XX:+StressLocks"],
        [
            "DeoptWithLocks",
            "LockHandOvers",
            "MonitorOwnership",
            "WaitNotifyRaces",
        ],
    ),
}

[java_program_tests(
    name = folder,
    modes = MODES,
    programs = glob([folder + "/*.java"]),
) for folder in [
    "core",
    "gc",
    "jit",
    "loading",
    "threads",
]]
