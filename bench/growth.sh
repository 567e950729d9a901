#!/usr/bin/env bash
# Times the command on inputs that LLVM 22 makes, at one size and at ten times that.
# usage: growth.sh KERNARG BUNDLE TRACES
# TRACES is the folder that trace.sh has filled.
set -euo pipefail

kernarg=$1 bundle=$2 traces=$3
# shellcheck source=bench/measure.sh
. "$(dirname "$0")/measure.sh"

assemble() { llvm-mc-22 -triple amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o "$1"; }

# object FILE KERNELS ARGUMENTS SIZE: every argument has SIZE bytes, and padding after it.
object() {
  awk -v kernels="$2" -v args="$3" -v size="$4" 'BEGIN {
    print ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:"
    for (k = 0; k < kernels; k++) {
      printf "  - {.name: k%d, .symbol: k%d.kd, .kernarg_segment_size: %d,", k, k, 16 * args
      printf " .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .wavefront_size: 64,"
      printf " .private_segment_fixed_size: 0, .sgpr_count: 8, .vgpr_count: 8,"
      printf " .max_flat_workgroup_size: 256, .args: ["
      for (a = 0; a < args; a++)
        printf "%s{.name: a%d, .offset: %d, .size: %d, .value_kind: by_value}", a ? "," : "", a, 16 * a, size
      print "]}"
    }
    print ".end_amdgpu_metadata"
  }' | assemble "$1"
}

# Each of these makes its input for a count, and sets `work` to the arguments to time.
kernels() { object input "$1" 4 4 && work=(show input --format json); }
markdown() { object input "$1" 4 4 && work=(show input --format markdown); }
launches() { work=(check "$traces/$1.trace"); }
checked() { work=(check input) && object input "$1" 4 4; }
arguments() { object input 1 "$1" 4 && work=(show input); }
changed_kernels() { object old "$1" 4 4 && object new "$1" 4 8 && work=(diff old new --all); }
reviewed() { changed_kernels "$1" && work+=(--format markdown); }
changed_arguments() { object old 1 "$1" 4 && object new 1 "$1" 8 && work=(diff old new); }
link() { object input 1 "$1" 4 && "$kernarg" link input > url 2> /dev/null && work=(link url); }
host_code() {
  object input "$1" 1 4
  awk -v count="$1" 'BEGIN { while (count--) printf "__global__ void k%d(int a0) { f(a0); }\n", count }' > host.hip
  work=(check input --host @host.hip --allow missing-descriptor)
}
notes() {
  object one 1 4 4
  llvm-objcopy-22 --dump-section .note=note one
  printf '.section .note,"a",@note\n.p2align 2\n.rept %d\n.incbin "note"\n.endr\n' "$1" | assemble input
  work=(show input --format json)
}
bundles() {
  awk -v count="$1" -v file="$bundle" 'BEGIN { while (count--) print file }' | xargs -d '\n' cat > input
  work=(show input --format json)
}

# row TITLE MAKER COUNT
row() {
  local cells='' count before
  for count in "$3" $((10 * $3)); do
    before=${seconds:-}
    "$2" "$count"
    measure 5 "$kernarg" "${work[@]}"
    cells+=" $count: $(calculate %.1f "1000 * $seconds") ms, $mib MiB |"
  done
  echo "| $1 |$cells $(calculate %.1f "$seconds / $before")× |"
}

echo '| What grows | Usual | Ten times | Time |'
echo '|---|---|---|---|'
row 'Kernels in a code object, as JSON' kernels 5000
row 'Kernels in a code object, as Markdown' markdown 10000
row 'Kernels in a code object, checked' checked 5000
row 'Notes in a code object' notes 14000
row 'Bundles in a file' bundles 500
row 'Arguments of a kernel, drawn' arguments 1600
row 'Arguments in a link, read and written' link 1600
row 'Changed kernels in a diff' changed_kernels 5000
row 'Changed kernels in a diff, as Markdown' reviewed 10000
row 'Changed arguments in a diff' changed_arguments 1600
row 'Functions in host code, and their kernels' host_code 1000
row 'Launches in a trace, checked' launches 100000
