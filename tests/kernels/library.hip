// Kernels for the launcher library's own tests.
#include "prelude.h"

DEVICE u32 total = 40;

KERNEL add_to_total(u32 amount) { total += amount; }

struct Pages { u32 words[2000]; };

// Its segment is longer than a page.
KERNEL ends(u32 *out, Pages pages) {
  out[0] = pages.words[0];
  out[1] = pages.words[1999];
}

// Ends only once another kernel has raised the other flag, so the two must run at once.
KERNEL meet(u32 *own, u32 *other) {
  __atomic_store_n(own, 1, __ATOMIC_RELAXED);
  while (__atomic_load_n(other, __ATOMIC_RELAXED) == 0) {}
}

#ifdef UNDEFINED
extern DEVICE __attribute__((weak, visibility("default"))) u32 elsewhere;
KERNEL read_elsewhere(u32 *out) { *out = elsewhere; }
#endif
