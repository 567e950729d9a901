#!/bin/sh
# Assembles the probe of `kernarg confirm`.
#
#   ./dev with crates/hsa/probes/build.sh [FOLDER [PROCESSOR...]]
#
# With no arguments it rewrites the committed probes, one for each family.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
tools=${KERNARG_ROCM:-$("$here/../../../dev" locate KERNARG_ROCM)}/bin
out=${1:-$here}
[ $# -gt 0 ] && shift
[ $# -gt 0 ] || set -- gfx900 gfx90a gfx942 gfx1010 gfx1100 gfx1200

for processor; do
  # Registers are counted for waves of 64, which is enough for waves of 32 too.
  # Version 4 is the one that old and new runtimes both load.
  "$tools/llvm-mc" -triple amdgcn-amd-amdhsa -mcpu="$processor" -mattr=+wavefrontsize64 \
    --amdhsa-code-object-version=4 -filetype=obj -I "$here" "$here/probe.s" -o "$out/$processor.o"
  "$tools/ld.lld" -shared "$out/$processor.o" -o "$out/$processor.co"
  # The comment names the linker's build, and MINOR is all that differs within a family.
  "$tools/llvm-objcopy" --remove-section=.comment --strip-symbol=MINOR "$out/$processor.co"
  chmod a-x "$out/$processor.co"
  rm "$out/$processor.o"
done
