// Leaves a line unfinished, and ends only if the flag is set.
#include "prelude.h"

KERNEL linger(volatile u32 *flag) {
  printf("so far");
  while (*flag == 0) __builtin_amdgcn_s_sleep(1);
}
