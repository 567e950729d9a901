#!/usr/bin/env bash
# Times a stream of empty launches with and without `kernarg trace`. `./dev bench` calls this, on the emulator.
# usage: trace.sh KERNARG ROCM_PREFIX TRACES
# It leaves each trace in the folder TRACES, for growth.sh.
set -euo pipefail

kernarg=$1 rocm=$2 traces=$3 root=$(realpath "$(dirname "$0")/..")
# shellcheck source=bench/measure.sh
. "$root/bench/measure.sh"

cc -O2 "$root/bench/launches.c" -o launches -L"$rocm/lib" -Wl,-rpath-link,"$rocm/lib" -lamdhip64
program=(env LD_LIBRARY_PATH="$rocm/lib" ./launches "$root/tests/fixtures/built/empty-O2.co")

echo "| Launches | Untraced | Traced | Ratio | For each | Memory, untraced and traced |"
echo "|---|---|---|---|---|---|"
for count in 100000 1000000; do
  measure 2 "${program[@]}" "$count"
  plain=$seconds plain_mib=$mib
  measure 2 "$kernarg" trace -- "${program[@]}" "$count"
  echo "| $count | $plain s | $seconds s | $(calculate %.2f "$seconds / $plain")× |" \
    "$(calculate %.2f "($seconds - $plain) * 1e6 / $count") µs | $plain_mib and $mib MiB |"
  "$kernarg" check kernarg.trace > /dev/null
  mv kernarg.trace "$traces/$count.trace"
done
