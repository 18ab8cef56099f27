#!/usr/bin/env bash
# Runs a test program and compares its standard output with the .out file beside it, and its status with its
# "// exit:" line. Its "// flags:" line adds VM flags. With RECORD=1 it writes the .out file instead.
# Usage: run_program.sh SOURCE CLASSES [VM FLAGS]
set -euo pipefail

source=$PWD/$1
classes=$(realpath "$2")
shift 2
# shellcheck source=test/java/home.sh
source test/java/home.sh

header() { sed -n "s|^// $1: *||p" "$source"; }
read -r -a flags <<<"$(header flags)"
expected_status=$(header exit)

status=0
export LD_LIBRARY_PATH=${source%/*}:$classes # Where System.loadLibrary finds a test's own library.
"$home/bin/java" "$@" "${flags[@]}" -cp "$classes" "$(basename "$source" .java)" </dev/null >"$TEST_TMPDIR/out" || status=$?

if [[ -n ${RECORD:-} ]]; then cp "$TEST_TMPDIR/out" "${source%.java}.out"; fi
failed=0
diff -u --label expected --label actual "${source%.java}.out" "$TEST_TMPDIR/out" || failed=1
if ((status != ${expected_status:-0})); then
  echo "Exit status $status, expected ${expected_status:-0}"
  failed=1
fi
exit $failed
