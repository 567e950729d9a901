// Kernels that a launch cannot finish.
#include "prelude.h"

KERNEL stray(u8 *other, u8 *target, long index) {
  other[0] = 1;
  target[index] = 1;
}

KERNEL spin(volatile u32 *flag) {
  while (*flag == 0) {}
}

KERNEL trap(u32 *out) {
  *out = 1;
  __builtin_trap();
}

struct View { long count; u8 *data; };

KERNEL viewed(u8 *other, View view) {
  other[0] = 1;
  view.data[0] = 1;
}

KERNEL optional(u8 *out, u8 *bias) { out[0] = bias ? bias[0] : 1; }
