#include "prelude.h"

// Each step appends its digit, so the number tells what ran, how often and in which order.
DEVICE u32 steps;

static DEVICE void step(u32 digit) { steps = 10 * steps + digit; }

DEVICE __attribute__((constructor)) void construct() {
  step(1);
  printf("constructed by %lu\n", __ockl_get_global_size(0));
#ifdef TRAP
  __builtin_trap();
#endif
}

DEVICE __attribute__((destructor)) void destruct() {
  step(9);
  printf("destructed after %u\n", steps);
}

KERNEL work(u32 *seen) {
  step(5);
  *seen = steps;
}

#ifdef RPC
extern "C" { DEVICE __attribute__((used)) u64 RPC[4]; }
#endif
