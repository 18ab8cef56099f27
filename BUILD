exports_files([
    ".clang-tidy",
    "compile_flags.txt",
])
