"""Compiles Java programs and runs them as tests on a Heddle home."""

def _java_classes_impl(ctx):
    classes = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run(
        executable = "external/toolchain/lib/jvm/bin/javac",
        arguments = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-Xlint:none", "-XDignore.symbol.file", "-d", classes.path] +
                    [source.path for source in ctx.files.srcs],
        inputs = ctx.files.srcs + ctx.files._pins,
        outputs = [classes],
        mnemonic = "Javac",
    )
    return DefaultInfo(files = depset([classes]))

java_classes = rule(
    implementation = _java_classes_impl,
    doc = "Compiles sources into one folder of class files, with the stock javac.",
    attrs = {
        "srcs": attr.label_list(allow_files = [".java"]),
        "_pins": attr.label(default = "@toolchain//:pins.yml", allow_files = True),
    },
)

def home_test(name, script, args, data, tags = []):
    """Runs a script that sources test/java/home.sh to get a Java home with the libjvm.so under test.

    Args:
      name: The test's name.
      script: The script.
      args: Its arguments.
      data: The files that it reads.
      tags: Tags of the test.
    """
    native.sh_test(
        name = name,
        srcs = [script],
        args = args,
        data = data + ["//bazel:make_home.sh", "//src/vm:libjvm.so", "//test/java:home.sh"] + select({
            "//src/vm:tsan": ["//test/java:tsan/java"],
            "//conditions:default": [],
        }),
        env_inherit = ["HEDDLE_JDK", "HEDDLE_TOOLCHAIN"],
        tags = tags,
    )

def java_program_tests(name, programs, modes, libraries = []):
    """Makes a test //...:Program.mode for each mode of each program, which must print what Program.out holds.

    Args:
      name: The folder that holds the programs, and the name of the suite of their tests.
      programs: The sources.
      modes: For each mode, its VM flags, its tags and the programs that it applies to, or None for all.
      libraries: Native libraries in the same folder, for System.loadLibrary.
    """
    tests = []
    for source in programs:
        stem = source.removesuffix(".java")
        program = stem.rpartition("/")[2]
        classes = program + ".classes"
        java_classes(name = classes, srcs = [source], testonly = True)
        for mode, spec in modes.items():
            if spec.programs == None or program in spec.programs:
                tests.append("%s.%s" % (program, mode))
                home_test(
                    name = tests[-1],
                    script = "//test/java:run_program.sh",
                    args = ["$(rootpath %s)" % source, "$(rootpath %s)" % classes] + spec.flags,
                    data = [source, stem + ".out", classes] + libraries,
                    tags = spec.tags + [mode],
                )
    native.test_suite(name = name, tests = tests)

def mode(flags, programs = None, tags = []):
    return struct(flags = flags, programs = programs, tags = tags)
