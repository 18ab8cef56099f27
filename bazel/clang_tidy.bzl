"""Runs clang-tidy on each C++ source as a Bazel action, so that results are cached like object files."""

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target:
        return []
    toolchain = ctx.toolchains["@bazel_tools//tools/cpp:toolchain_type"].cc
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features + ["checked"],
        unsupported_features = ["layering_check", "module_maps"],
    )
    flags = cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = "c++-compile",
        variables = cc_common.create_compile_variables(
            feature_configuration = features,
            cc_toolchain = toolchain,
            user_compile_flags = getattr(ctx.rule.attr, "copts", []),
        ),
    )
    sources = getattr(ctx.rule.files, "srcs", [])
    headers = depset(
        [file for file in sources if file.extension == "h"] + ctx.files._config,
        transitive = [toolchain.all_files] +
                     [owner[CcInfo].compilation_context.headers for owner in [target] + ctx.rule.attr.deps],
    )
    stamps = []
    for source in sources:
        if source.extension != "cc":
            continue
        stamps.append(ctx.actions.declare_file("%s.tidy/%s" % (ctx.label.name, source.path)))
        ctx.actions.run_shell(
            command = 'report=$(external/toolchain/bin/clang-tidy --quiet "${@:2}" 2>&1) && touch "$1" || ' +
                      '{ echo "$report"; exit 1; }',
            arguments = [stamps[-1].path, "--config-file=.clang-tidy", source.path, "--"] + flags,
            inputs = depset([source], transitive = [headers]),
            outputs = stamps[-1:],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.path,
        )
    return [OutputGroupInfo(clang_tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_files = True)},
    fragments = ["cpp"],
    toolchains = ["@bazel_tools//tools/cpp:toolchain_type"],
)
