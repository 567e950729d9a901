// Kernels whose results the launcher's tests work out again on the host.
#include "prelude.h"

KERNEL saxpy(float a, const float *x, float *y, u32 n) {
  u32 i = __ockl_get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

struct Small { u8 tag; u16 count; };
struct Wide { u8 tag; double weight; short steps[3]; };

// Widens each value and member, so that one read from the wrong bytes shows.
KERNEL mixed(signed char tiny, long *out, Small small, short half, Wide wide, int last) {
  long values[] = {tiny, small.tag, small.count, half, wide.tag,
                   __builtin_bit_cast(long, wide.weight),
                   wide.steps[0], wide.steps[1], wide.steps[2], last};
#pragma unroll
  for (u32 i = 0; i < 10; i++) out[i] = values[i];
}

// Each work-item reports, for each axis: its workgroup, its place there, the group count and the
// grid's size. From version 5 on, the last two come from the block counts and remainders.
KERNEL ragged(u32 *out) {
  u32 width = __ockl_get_global_size(0), height = __ockl_get_global_size(1);
  u32 x = __ockl_get_global_id(0), y = __ockl_get_global_id(1), z = __ockl_get_global_id(2);
  out += 13 * ((z * height + y) * width + x);
#pragma unroll
  for (u32 axis = 0; axis < 3; axis++) {
    out[axis] = __ockl_get_group_id(axis);
    out[3 + axis] = __ockl_get_local_id(axis);
    out[6 + axis] = __ockl_get_num_groups(axis);
    out[9 + axis] = __ockl_get_global_size(axis);
  }
  out[12] = __ockl_get_work_dim();
}

// Reverses each workgroup's words in dynamic LDS, and adds its first one from fixed LDS.
KERNEL reverse(u32 *words) {
  SHARED u32 first[4];
  extern SHARED u32 tile[];
  u32 i = __ockl_get_global_id(0), lane = __ockl_get_local_id(0);
  tile[lane] = words[i];
  if (lane < 4) first[lane] = words[i];
  barrier();
  words[i] = tile[__ockl_get_local_size(0) - 1 - lane] + first[lane & 3];
}

// The table is too large for registers and indexed at run time, so it lies in scratch.
KERNEL scratch(u32 *words) {
  u32 i = __ockl_get_global_id(0);
  volatile u32 table[80];
#pragma nounroll
  for (u32 k = 0; k < 80; k++) table[k] = i * k;
  words[i] = table[words[i] & 63];
}

static DEVICE __attribute__((noinline)) u32 sum_to(u32 n) {
  volatile u32 kept = n;
  return n == 0 ? 0 : sum_to(n - 1) + kept;
}

// Recursion leaves the stack's size to the runtime.
KERNEL recurse(u32 *words) {
  u32 i = __ockl_get_global_id(0);
  words[i] = sum_to(words[i] & 15);
}
