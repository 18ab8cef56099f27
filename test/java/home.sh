# shellcheck shell=bash
# Sourced by tests. Sets `home` to a fresh Java home with the libjvm.so under test, and enters an empty folder.
# With HEDDLE_TEST_HOME set it uses that home, which is how to try a test on the stock VM.

: "${HEDDLE_JDK:?run the tests through ./dev}"
runfiles=$PWD
home=${HEDDLE_TEST_HOME:-$TEST_TMPDIR/home}

if [[ -z ${HEDDLE_TEST_HOME:-} ]]; then
  programs=()
  for program in src/cli/heddle test/java/tsan/java; do
    if [[ -e $program ]]; then programs+=("$runfiles/$program"); fi
  done
  bazel/make_home.sh "$home" "$HEDDLE_JDK" "$runfiles/src/vm/libjvm.so" "$HEDDLE_TOOLCHAIN" "${programs[@]}"
  trap 'rm -rf "$TEST_TMPDIR/home"' EXIT
fi

export TSAN_OPTIONS="halt_on_error=1 exitcode=66"
ulimit -c 0
mkdir -p "$TEST_TMPDIR/work"
cd "$TEST_TMPDIR/work" || exit
