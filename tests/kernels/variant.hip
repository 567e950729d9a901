// One name and layout, built with different code or limits, as in Triton's cache.
#include "prelude.h"

KERNEL __attribute__((amdgpu_flat_work_group_size(1, LARGEST))) fill(u32 *out) { *out = VALUE; }
