// Instructions of gfx10 and later whose effects compiled C does not reach.
#include "../../../../../../tests/kernels/prelude.h"

#define LANE __builtin_amdgcn_workitem_id_x()

KERNEL gather(u64 *out) { out[LANE] = __builtin_amdgcn_ds_bpermute(4 * (LANE + 40), LANE); }

// Each lane selects the mirror image of its place in a row.
KERNEL cross_rows(u64 *out) {
  out[LANE] = __builtin_amdgcn_permlanex16(0, LANE, 0x89abcdef, 0x01234567, false, false);
}

KERNEL share_in_row(u64 *out) {
  out[LANE] = __builtin_amdgcn_update_dpp(0, LANE, 0x153, 15, 15, false);
}

// M0 is next to `null`, and must survive a write of 64 bits to it.
KERNEL discard(u64 *out) {
  u32 m0;
  u64 null;
  asm volatile("s_mov_b32 m0, 7\n s_mov_b64 null, -1\n s_mov_b32 %0, m0\n s_mov_b64 %1, null"
               : "=s"(m0), "=s"(null));
  out[0] = m0, out[1] = null;
}

#ifndef __GFX10__
// Bit 7 of a register's number picks its high half. This is `v_sub_f16 v1.h, v2.h, v2.l`, which
// LLVM 19 cannot assemble.
KERNEL halves(u64 *words) {
  u32 result = words[0];
  asm volatile("v_mov_b32 v1, %0\n v_mov_b32 v2, %1\n .long 0x67020582\n v_mov_b32 %0, v1"
               : "+v"(result) : "v"((u32)words[1]) : "v1", "v2");
  words[0] = result;
}

#if __AMDGCN_WAVEFRONT_SIZE == 32
KERNEL exchange(u64 *out) {
  u32 first, second;
  asm volatile("v_mov_b32 v2, 5\n v_mov_b32 v3, 6\n v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2\n"
               "v_mov_b32 %0, v2\n v_mov_b32 %1, v3"
               : "=v"(first), "=v"(second) : : "v2", "v3");
  out[0] = first, out[1] = second;
}
#endif
#endif
