// For `confirm`, which must run none of this: every function traps.
#include "prelude.h"

__attribute__((constructor)) DEVICE void constructor() { __builtin_trap(); }
__attribute__((destructor)) DEVICE void destructor() { __builtin_trap(); }

// Offsets 0, 8, 16 and 20, with padding at 1 to 7 and 18 to 19.
KERNEL plain(u8 flag, u32 *out, u16 tag, u32 count) {
  *out = flag + tag + count;
  __builtin_trap();
}

KERNEL prints(u32 *out, u32 count) {
  *out = printf("%u\n", count);
  __builtin_trap();
}
