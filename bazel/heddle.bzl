"""Macros for the packages under src/ and their unit tests."""

# The layers, lowest first, each with the libraries that only it may use. A layer sees those before it.
_LAYERS = {
    "base": [],
    "memory-model": ["@toolchain//:atomic_ops"],
    "classfile": ["@toolchain//:zlib"],
    "object": [],
    "frames": [],
    "threads": ["@toolchain//:boost_context"],
    "gc": [],
    "runtime": ["@toolchain//:ffi"],
    "interpreter": [],
    "compiler": ["@toolchain//:xbyak"],
    "jdk": [],
    "vm": [],
    "cli": ["@toolchain//:cli11"],
}

_COMMON_LIBRARIES = ["//bazel:fmt", "@toolchain//:mimalloc"]

# Where a binary in bazel-bin/<dir>/<dir> finds the toolchain's shared libraries.
# buildifier: disable=external-path
TOOLCHAIN_RPATH = "-Wl,--disable-new-dtags,-rpath,$$ORIGIN/../../../../../external/toolchain/lib"

# The C++ runtime goes inside what we ship.
STATIC_CXX_RUNTIME = ["-static-libstdc++", "-static-libgcc"]

def _dependencies(name):
    layers = _LAYERS.keys()
    return ["//src/" + layer for layer in layers[:layers.index(name)]] + _LAYERS[name] + _COMMON_LIBRARIES

def heddle_library(name, exclude = [], deps = None, **kwargs):
    """Builds every source in the package and its subfolders into one library.

    Args:
      name: The layer, which is also the folder's name.
      exclude: Sources to leave out.
      deps: Replaces the default, which is all lower layers.
      **kwargs: Passed to cc_library.
    """
    layers = _LAYERS.keys()
    native.cc_library(
        name = name,
        srcs = native.glob(["**/*.cc", "**/*.S"], exclude = exclude, allow_empty = True),
        hdrs = native.glob(["**/*.h", "**/*.inc"], allow_empty = True),
        linkstatic = True,
        visibility = ["//src/%s:__pkg__" % layer for layer in layers[layers.index(name):]] + ["//test:__subpackages__"],
        deps = _dependencies(name) if deps == None else deps,
        **kwargs
    )

def heddle_unit_tests(name, deps = None, **kwargs):
    """Builds the package's sources into one GoogleTest binary, if there is a *_test.cc among them.

    Args:
      name: The layer under test.
      deps: Replaces the default, which is all that the layer may use.
      **kwargs: Passed to cc_test.
    """
    if not native.glob(["**/*_test.cc"], allow_empty = True):
        return
    native.cc_test(
        name = name,
        srcs = native.glob(["**/*.cc", "**/*.h", "**/*.S"], allow_empty = True),
        # Test templates are slow to optimise, and RapidCheck uses std::aligned_storage.
        copts = ["-O0", "-Wno-deprecated-declarations"],
        features = ["exceptions"],
        linkopts = [TOOLCHAIN_RPATH],
        linkstatic = True,
        tags = ["unit"],
        deps = ["//src/" + name, "@toolchain//:gtest", "@toolchain//:rapidcheck"] +
               (_dependencies(name) if deps == None else deps),
        **kwargs
    )
