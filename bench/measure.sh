# shellcheck shell=bash
# What the benchmarks share. They work in a scratch folder.
export LC_ALL=C

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# stop_unless_verdict CODE PROGRAM: Kernarg's exit code 1 is a finding or a change, not a failure.
stop_unless_verdict() { [[ $1 = 1 && $2 = *kernarg ]] || { cat errors >&2; exit 1; }; }

# measure RUNS COMMAND...: sets `seconds` to the best time, and `mib` to the peak memory. One more
# run comes first, and warms the cache.
measure() {
  local runs=$1 start took best=
  shift
  command time -q -f %M -o peak "$@" > /dev/null 2> errors || stop_unless_verdict $? "$1"
  while ((runs-- > 0)); do
    start=${EPOCHREALTIME/./}
    "$@" > /dev/null 2> errors || stop_unless_verdict $? "$1"
    took=$((${EPOCHREALTIME/./} - start))
    if [ -z "$best" ] || ((took < best)); then best=$took; fi
  done
  # shellcheck disable=SC2034 # the caller reads them
  mib=$(($(< peak) / 1024)) seconds=$(calculate %.4f "$best / 1e6")
}

# calculate FORMAT EXPRESSION
calculate() { awk "BEGIN { printf \"$1\", ($2) }"; }
