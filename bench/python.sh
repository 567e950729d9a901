#!/usr/bin/env bash
# Times a loop over a library's kernels in Python, beside `kernarg list`.
# usage: python.sh KERNARG LIBRARY WHEEL
set -euo pipefail

kernarg=$1 library=$2 wheel=$3 script=$(realpath "$(dirname "$0")/sizes.py")
# shellcheck source=bench/measure.sh
. "$(dirname "$0")/measure.sh"

python3 -m venv venv
venv/bin/pip install --quiet --disable-pip-version-check --no-index "$wheel"
cmp <(venv/bin/python "$script" "$library") \
  <("$kernarg" list "$library" | awk '{ bytes += $4; letters += length($8) } END { print NR, bytes, letters }')

measure 10 "$kernarg" list "$library"
listed=$seconds
measure 10 venv/bin/python "$script" "$library"
echo '| Work | list | Python | Ratio | Memory |'
echo '|---|---|---|---|---|'
printf "| Every rocSPARSE kernel's name and size | %.3f s | %.3f s | %s× | %s MiB |\n" \
  "$listed" "$seconds" "$(calculate %.2f "$seconds / $listed")" "$mib"
