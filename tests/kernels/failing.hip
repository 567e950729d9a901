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
