"""Presents the conda environment in .toolchain as the repository @toolchain."""

def _toolchain_repository_impl(ctx):
    root = ctx.workspace_root.get_child(".toolchain")
    stamp = root.get_child(".installed-environment.yml")
    if not stamp.exists:
        fail("The toolchain is not installed. Run Bazel through ./dev bazel.")
    for entry in ["bin", "include", "lib", "x86_64-conda-linux-gnu"]:
        ctx.symlink(root.get_child(entry), entry)

    # Every action depends on this file, so new pins invalidate the caches.
    ctx.file("pins.yml", ctx.read(Label("//:environment.yml")))
    flags = ctx.read(Label("//:compile_flags.txt")).replace(".toolchain/", "external/toolchain/").splitlines()
    ctx.file("flags.bzl", "COMPILE_FLAGS = %r\n" % flags)
    ctx.file("BUILD", ctx.read(Label("//bazel:toolchain.BUILD")))

toolchain_repository = repository_rule(implementation = _toolchain_repository_impl)
