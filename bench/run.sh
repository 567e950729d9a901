#!/usr/bin/env bash
# Times the command beside LLVM 22's tools on two large libraries. `./dev bench` calls this.
# usage: run.sh KERNARG ROCSPARSE XLA SMALL_CODE_OBJECT
set -euo pipefail
export LC_ALL=C

kernarg=$1 rocsparse=$2 xla=$3 small=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# measure RUNS COMMAND...: sets `micros` to the best time, and `mib` to the peak memory.
measure() {
  local runs=$1 start took
  shift
  command time -f %M -o peak "$@" > /dev/null 2> errors || { cat errors >&2; exit 1; }
  mib=$(($(< peak) / 1024)) micros=
  while ((runs-- > 0)); do
    start=${EPOCHREALTIME/./}
    "$@" > /dev/null 2>&1
    took=$((${EPOCHREALTIME/./} - start))
    if [ -z "$micros" ] || ((took < micros)); then micros=$took; fi
  done
}

# row TITLE BASELINE_MICROS RUNS KERNARG_ARGUMENTS...
row() {
  measure "$3" "$kernarg" "${@:4}"
  awk -v title="$1" -v llvm="$2" -v own="$micros" -v mib="$mib" 'BEGIN {
    printf "| %s | %.3f s | %.3f s | %.1f× | %d MiB |\n", title, llvm / 1e6, own / 1e6, llvm / own, mib
  }'
}

# llvm-objdump writes each code object beside its input.
ln -s "$rocsparse" rocsparse.so
extract='llvm-objdump-22 --offloading rocsparse.so'
measure 1 sh -c "$extract && llvm-readelf-22 --notes rocsparse.so.*gfx*"
rocsparse_all=$micros
measure 1 sh -c "$extract && llvm-readelf-22 --notes rocsparse.so.50.*gfx906*"
rocsparse_one=$micros
name=$(llvm-readelf-22 --notes rocsparse.so.50.*gfx906* | awk '$1 == ".symbol:" { last = $2 } END { print last }')
rm rocsparse.so.*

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
measure 1 sh -e unbundle.sh "$xla"
xla_all=$micros
measure 20 llvm-readelf-22 --notes "$small"
small_all=$micros

echo '| Work | LLVM 22 | Kernarg | Ratio | Peak memory |'
echo '|---|---|---|---|---|'
row 'rocSPARSE, every kernel as JSON' "$rocsparse_all" 3 show "$rocsparse" --format json
row 'rocSPARSE, one kernel' "$rocsparse_one" 5 show "$rocsparse" --target gfx906 -k "${name%.kd}"
row 'rocSPARSE, check' "$rocsparse_all" 1 check "$rocsparse"
row 'rocSPARSE, diff against itself' "$rocsparse_all" 1 diff "$rocsparse" "$rocsparse"
row 'XLA, every kernel as JSON' "$xla_all" 1 show "$xla" --format json
row 'XLA, check' "$xla_all" 1 check "$xla"
row 'XLA, diff against itself' "$xla_all" 1 diff "$xla" "$xla"
row 'A small code object' "$small_all" 20 show "$small"
