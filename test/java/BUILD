load("//bazel:heddle.bzl", "STATIC_CXX_RUNTIME")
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

cc_binary(
    name = "jni/libnative_interface.so",
    testonly = True,
    srcs = ["jni/native_interface.c"],
    copts = [
        "-std=c23",
        "-Wall",
        "-Werror",
        "-isystemexternal/toolchain/lib/jvm/include",
        "-isystemexternal/toolchain/lib/jvm/include/linux",
    ],
    linkopts = STATIC_CXX_RUNTIME,
    linkshared = True,
)

COLLECTOR_PROGRAMS = [
    "CollectWhileRunning",
    "GraphShuffle",
    "HiddenFromTheMarker",
    "OldGenerationChurn",
    "OutOfMemoryRecovery",
    "ReferenceStrengths",
]

MODES = {
    "cms": mode(
        ["-XX:+UseConcMarkSweepGC"],
        COLLECTOR_PROGRAMS,
    ),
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
    # Cycles without a break, each checked by the verifier's own trace.
    "marking": mode(
        [
            "-XX:+UseG1GC",
            "-XX:InitiatingHeapOccupancyPercent=0",
            "-XX:+VerifyHeap",
        ],
        [
            "HiddenFromTheMarker",
            "OldGenerationChurn",
        ],
    ),
    "parallel": mode(
        ["-XX:+UseParallelGC"],
        COLLECTOR_PROGRAMS,
    ),
    "serial": mode(
        ["-XX:+UseSerialGC"],
        ["OutOfMemoryRecovery"],
    ),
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
            "MixedContention",
            "NativeInterface",
            "OldGenerationChurn",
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
            "FrozenStacks",
            "OsrUnderPressure",
            "RandomMethods",
            "RangeCheckEdges",
        ],
    ),
    "stress_gc": mode(
        ["-XX:+StressGC"],
        [
            "CollectWhileRunning",
            "CustomLoaders",
            "FrozenStacks",
            "HiddenClasses",
            "LockHandOvers",
            "NativeReflection",
            "VarHandleModes",
        ],
    ),
    "stress_locks": mode(
        ["-XX:+StressLocks"],
        [
            "DeoptWithLocks",
            "LockHandOvers",
            "MixedContention",
            "MonitorOwnership",
            "VirtualMonitors",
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

java_program_tests(
    name = "jni",
    libraries = ["jni/libnative_interface.so"],
    modes = MODES,
    programs = glob(["jni/*.java"]),
)
