// Buffer instructions, through LLVM's intrinsics. The resource is an argument.
#include "../../../../../../tests/kernels/prelude.h"

typedef u32 u32x4 __attribute__((ext_vector_type(4)));
#define LANE __builtin_amdgcn_workitem_id_x()

// After the resource: an index where there is one, the offset, the scalar offset and cache bits.
DEVICE u32x4 load_four(u32x4, u32, u32, u32) asm("llvm.amdgcn.raw.buffer.load.v4i32");
DEVICE u32 load_member(u32x4, u32, u32, u32, u32) asm("llvm.amdgcn.struct.buffer.load.i32");
DEVICE void store_short(u16, u32x4, u32, u32, u32) asm("llvm.amdgcn.raw.buffer.store.i16");
DEVICE u32 add(u32, u32x4, u32, u32, u32) asm("llvm.amdgcn.raw.buffer.atomic.add.i32");

KERNEL load_fours(u32x4 resource, u32x4 *out, u32 skipped) {
  out[LANE] = load_four(resource, 16 * LANE + 8, skipped, 0);
}

KERNEL load_members(u32x4 resource, u64 *out, u32 offset) {
  out[LANE] = load_member(resource, LANE, offset, 0, 0);
}

KERNEL store_shorts(u32x4 resource) { store_short(LANE, resource, 8 * LANE, 0, 0); }

KERNEL add_ones(u32x4 resource, u64 *old) { old[LANE] = add(1, resource, 8 * LANE, 0, 0); }
