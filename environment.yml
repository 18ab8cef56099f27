# The pinned toolchain and libraries. ./dev installs them into .toolchain.
channels:
  - conda-forge
dependencies:
  - bazel=7.7.1
  - buildifier=8.5.1
  - clang=22.1.0
  - clang-tools=22.1.0
  - clangxx=22.1.0
  - cli11=2.7.2
  - compiler-rt=22.1.0
  - fmt=12.2.0
  - gmock=1.17.0
  - gtest=1.17.0
  - libatomic_ops=7.8.2
  - libboost-devel=1.91.0
  - libffi=3.7.0
  - libstdcxx-devel_linux-64=16.2.0
  - lld=22.1.0
  - llvm-tools=22.1.0
  - mimalloc=3.4.1
  - nlohmann_json=3.12.0
  - openjdk=25.0.2
  - rapidcheck=2023.4.13
  - shellcheck=0.11.0
  - sysroot_linux-64=2.34
  - xbyak=7.37
  - zlib=1.3.2
