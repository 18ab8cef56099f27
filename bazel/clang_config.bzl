"""Describes the pinned Clang to Bazel, with relative paths only."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")

_ROOT = "external/toolchain"
_CXX = [ACTION_NAMES.cpp_compile]
_COMPILE = _CXX + [ACTION_NAMES.c_compile, ACTION_NAMES.assemble, ACTION_NAMES.preprocess_assemble]
_LINK = [ACTION_NAMES.cpp_link_executable, ACTION_NAMES.cpp_link_dynamic_library]

# Clang's own configuration file would add absolute paths.
_DRIVER_FLAGS = ["--no-default-config", "-no-canonical-prefixes", "--sysroot=%s/x86_64-conda-linux-gnu/sysroot" % _ROOT]

_TOOLS = {
    "ar": "llvm-ar",
    "cpp": "clang-cpp",
    "gcc": "clang",
    "ld": "ld.lld",
    "nm": "llvm-nm",
    "objcopy": "llvm-objcopy",
    "objdump": "llvm-objdump",
    "strip": "llvm-strip",
}

def _flags(actions, flags):
    return flag_set(actions = actions, flag_groups = [flag_group(flags = flags)])

def _layering_check():
    return feature(name = "layering_check", flag_sets = [flag_set(actions = _CXX, flag_groups = [
        flag_group(
            flags = ["-fmodules-decluse", "-fmodule-name=%{module_name}", "-fmodule-map-file=%{module_map_file}"],
            expand_if_available = "module_name",
        ),
        flag_group(
            flags = ["-fmodule-map-file=%{dependent_module_map_files}"],
            iterate_over = "dependent_module_map_files",
            expand_if_available = "dependent_module_map_files",
        ),
    ])])

def _clang_config_impl(ctx):
    features = [
        feature(name = "default_compile_flags", enabled = True, flag_sets = [
            _flags(_COMPILE, _DRIVER_FLAGS + ["-fPIC", "-gline-tables-only", "-fdebug-compilation-dir=."]),
            _flags(_CXX, ["-isystem", _ROOT + "/include", "-O2", "-ffunction-sections", "-fdata-sections"]),
            _flags(_CXX, ctx.attr.cxx_flags),
        ]),
        feature(name = "default_link_flags", enabled = True, flag_sets = [_flags(_LINK, _DRIVER_FLAGS + [
            "--driver-mode=g++",
            "-fuse-ld=lld",
            "-L%s/lib" % _ROOT,
            "-pthread",
            "-Wl,--gc-sections,--build-id,-z,noexecstack,-z,now,--allow-shlib-undefined",
        ])]),
        feature(name = "checked", flag_sets = [_flags(_COMPILE, ["-O1", "-DHEDDLE_CHECKED"])]),
        feature(name = "tsan", flag_sets = [_flags(_CXX + _LINK, ["-fsanitize=thread"])]),
        feature(name = "exceptions", flag_sets = [_flags(_CXX, ["-fexceptions", "-frtti"])]),
        feature(name = "module_maps", enabled = True),
        _layering_check(),
        feature(name = "supports_start_end_lib", enabled = True),
    ]
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = "clang",
        compiler = "clang",
        target_cpu = "k8",
        target_libc = "glibc",
        target_system_name = "x86_64-conda-linux-gnu",
        cxx_builtin_include_directories = ["%crosstool_top%/" + top for top in ["bin", "include", "lib", "x86_64-conda-linux-gnu"]],
        features = features,
        tool_paths = [tool_path(name = name, path = "bin/" + tool) for name, tool in _TOOLS.items()],
    )

clang_config = rule(
    implementation = _clang_config_impl,
    attrs = {"cxx_flags": attr.string_list()},
    provides = [CcToolchainConfigInfo],
)
