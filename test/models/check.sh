#!/usr/bin/env bash
# Searches every state of each model with spin. A model must hold as it is, and must fail with each fault that its
# "faults:" line names.
set -euo pipefail
models=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
command -v spin >/dev/null || {
  echo "The models need the spin model checker. On Debian: apt-get install spin gcc" >&2
  exit 1
}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
passed=0 failed=0

check() {
  local model=$1 fault=$2 errors=$3 report
  spin "-D$fault" -a "$model" >/dev/null
  gcc -w -DSAFETY -o pan pan.c
  report=$(./pan -m100000 -w22 || true)
  if [[ $report == *"errors: $errors"* && $report != *"depth too small"* ]]; then
    ((++passed))
    echo "ok   ${model##*/} $fault:$(grep -o ' [0-9.e+]* states, stored' <<<"$report")"
  else
    ((++failed))
    printf 'FAIL %s %s: expected %s errors\n%s\n' "${model##*/}" "$fault" "$errors" "$report"
  fi
}

for model in "$models"/*.pml; do
  read -ra faults <<<"$(sed -n 's|.*faults: \(.*\) \*/|\1|p' "$model")"
  ((${#faults[@]})) || continue
  check "$model" AS_BUILT 0
  for fault in "${faults[@]}"; do check "$model" "$fault" 1; done
done
echo "$passed passed, $failed failed"
((failed == 0))
