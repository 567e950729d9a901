#!/usr/bin/env bash
# Times the command beside LLVM 22's tools on two large libraries. `./dev bench` calls this.
# usage: libraries.sh KERNARG ROCSPARSE XLA SMALL_CODE_OBJECT BASELINES
# It writes LLVM's two times to the file BASELINES, for the page's benchmark.
set -euo pipefail

kernarg=$1 rocsparse=$2 xla=$3 small=$4 baselines=$5
# shellcheck source=bench/measure.sh
. "$(dirname "$0")/measure.sh"

# llvm-objdump writes each code object beside its input.
ln -s "$rocsparse" rocsparse.so
extract='llvm-objdump-22 --offloading rocsparse.so > /dev/null'
dump_rocsparse=(sh -c "$extract && llvm-readelf-22 --notes rocsparse.so.*gfx*")

# LLVM cannot find compressed bundles in a library. Finding them is left out of its time.
grep -obUaP 'CCOB\x03\x00' "$xla" | cut -d: -f1 | while read -r offset; do
  echo "$offset $(od -An -tu8 -j $((offset + 8)) -N8 "$xla")"
done > bundles
cat > unbundle.sh << 'SCRIPT'
while read -r offset size; do
  dd if="$1" of=bundle bs=4M iflag=skip_bytes,count_bytes skip="$offset" count="$size" status=none
  ids=$(clang-offload-bundler-22 --list --type=o --input=bundle | grep gfx)
  clang-offload-bundler-22 --unbundle --type=o --input=bundle \
    --targets="$(echo $ids | tr ' ' ,)" $(printf -- '--output=%s.co ' $ids)
  llvm-readelf-22 --notes ./*.co
  rm ./*.co
done < bundles
SCRIPT
dump_xla=(sh -e unbundle.sh "$xla")

# agree FILE LLVM_COMMAND...: fails unless both sides give the same offsets, sizes and kinds.
agree() {
  "${@:2}" | grep -oP '^ +(- )?\.(offset|size|value_kind): +\K\w+' | paste - - - | sort > theirs
  "$kernarg" show "$1" --format json | grep -oP '"offset":\d+,"size":\d+,"value_kind":"\w+' |
    tr -d '"' | tr :, '\t' | cut -f 2,4,6 | sort > ours
  if [ ! -s ours ] || ! cmp ours theirs >&2; then
    echo "Kernarg and LLVM disagree on $1" >&2
    exit 1
  fi
  echo "$(basename "$1"): Kernarg and LLVM agree on $(wc -l < ours) arguments" >&2
}

# A mangled name makes `list` read or expand every note, but parse only the few that hold it.
floor() {
  measure 5 "$kernarg" list "$1" -k "$2" "${@:3}"
  floor=$seconds
}

# row TITLE LLVM_SECONDS LEAST_RATIO MOST_MIB RUNS KERNARG_ARGUMENTS...
row() {
  local title=$1 llvm=$2 least=$3 most=$4 is_met
  measure "$5" "$kernarg" "${@:6}"
  is_met=$(calculate %s "$llvm >= $least * $seconds && $mib <= ${most:-$mib} ? \"yes\" : \"NO\"")
  printf '| %s | %.3f s | %.3f s | %s× | %s MiB | %s | %s | %s |\n' "$title" "$llvm" "$seconds" \
    "$(calculate %.1f "$llvm / $seconds")" "$mib" "$least×${most:+ in $most MiB}" "$is_met" \
    "${floor:+$(calculate %.1f "$seconds / $floor")×}"
}

# whole_library NAME FILE LLVM_SECONDS LEAST_RATIO MOST_MIB: the last two are for JSON.
whole_library() {
  row "$1, every kernel as JSON" "$3" "$4" "$5" 5 show "$2" --format json
  row "$1, list" "$3" "$(calculate %.1f "$3 / $seconds")" "$5" 5 list "$2"
  row "$1, check" "$3" 8 512 3 check "$2"
  row "$1, diff against itself" "$3" 8 512 3 diff "$2" "$2"
}

agree "$rocsparse" "${dump_rocsparse[@]}"
agree "$xla" "${dump_xla[@]}"
measure 2 "${dump_rocsparse[@]}"
rocsparse_all=$seconds
measure 2 sh -c "$extract && llvm-readelf-22 --notes rocsparse.so.50.*gfx906*"
rocsparse_one=$seconds
name=$(llvm-readelf-22 --notes rocsparse.so.50.*gfx906* | awk '$1 == ".symbol:" { last = $2 } END { print last }')
name=${name%.kd}
rm rocsparse.so.*
measure 1 "${dump_xla[@]}"
xla_all=$seconds
measure 20 llvm-readelf-22 --notes "$small"
small_all=$seconds
echo "$rocsparse_all $xla_all" > "$baselines"

echo '| Work | LLVM 22 | Kernarg | Ratio | Memory | Must reach | Met | Over the floor |'
echo '|---|---|---|---|---|---|---|---|'
floor "$rocsparse" "$name" --target gfx906
row 'rocSPARSE, one kernel' "$rocsparse_one" 150 '' 20 show "$rocsparse" --target gfx906 -k "$name"
floor "$rocsparse" "$name"
whole_library rocSPARSE "$rocsparse" "$rocsparse_all" 22 256
floor "$xla" "$("$kernarg" list "$xla" --target gfx942 | awk '$8 ~ /^_Z/ { last = $8 } END { print last }')"
whole_library XLA "$xla" "$xla_all" 15 512
floor=
row 'A small code object' "$small_all" 1 '' 20 show "$small"
