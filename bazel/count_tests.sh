#!/usr/bin/env bash
# Prints "N passed, N failed" for the test cases in the given Bazel build event files (JSON).
# A target that did not build, or that ended badly without a failed case in its report, counts as one failure.
set -euo pipefail

passed=0 failed=0
while IFS= read -r event; do
  if [[ $event == '{"id":{"testResult"'* ]]; then
    report=$(sed -n 's|.*"name":"test.xml","uri":"file://\([^"]*\)".*|\1|p' <<<"$event")
    read -r cases failures < <(awk '/<testcase / { open = !/result="(skipped|suppressed)"/; cases += open }
      open && /<(failure|error) / { failures++; open = 0 }
      END { print cases + 0, failures + 0 }' "$(printf '%b' "${report//%/\\x}")" /dev/null)
    ((passed += cases - failures, failed += failures, 1))
    if [[ $event != *'"status":"PASSED"'* ]] && ((failures == 0)); then ((++failed)); fi
  elif [[ $event == '{"id":{"targetCompleted"'* && $event != *'"success":true'* ]]; then
    ((++failed))
  fi
done < <(cat "$@")
echo "$passed passed, $failed failed"
