// Kernels that wait for their whole grid, beside others that only look as if they might.
#include "prelude.h"

extern "C" {
DEVICE void __ockl_grid_sync();
DEVICE int __ockl_grid_is_valid();
}

KERNEL before(u32 *out) { *out = 7; }

KERNEL syncs(u32 *out) {
  out[0] = 1;
  __ockl_grid_sync();
  out[1] = 2;
}

static DEVICE __attribute__((noinline)) void step(u32 *out) {
  ++*out;
  __ockl_grid_sync();
}

static DEVICE __attribute__((noinline)) void other_step(u32 *out) { *out += 7; }

KERNEL syncs_in_callee(u32 *out, u32 steps) {
  while (steps--) step(out);
}

KERNEL calls(u32 *out) { other_step(out); }

// Loads the slot, and is right to find it null.
KERNEL asks(u32 *out) { *out = 7 + __ockl_grid_is_valid(); }

// Has a barrier, an atomic addition, printf's sleep and the counter's constant.
KERNEL busy(u32 *out) {
  barrier();
  if (__atomic_fetch_add(out, 7, __ATOMIC_RELAXED) == 0x10000) printf("seldom\n");
  barrier();
}
