#include "../../../../../../tests/kernels/prelude.h"

#define LOCAL(axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP(axis) __builtin_amdgcn_workgroup_id_##axis()

// Counts each visit to a cell of a 16 x 16 x 16 cube, in workgroups of 5 x 4 x 6.
KERNEL visit(u64 *cells) {
  u32 x = GROUP(x) * 5 + LOCAL(x), y = GROUP(y) * 4 + LOCAL(y), z = GROUP(z) * 6 + LOCAL(z);
  __atomic_fetch_add(&cells[x + 16 * y + 256 * z], 1, __ATOMIC_RELAXED);
}

// Reverses each 256 words through dynamic LDS.
KERNEL reverse(u64 *words) {
  extern SHARED u64 shared[];
  words += 256 * GROUP(x);
  shared[LOCAL(x)] = words[LOCAL(x)];
  barrier();
  words[LOCAL(x)] = shared[255 - LOCAL(x)];
}

extern "C" DEVICE u32 __ockl_wfscan_add_u32(u32, bool);

KERNEL scan(u64 *words) { words[LOCAL(x)] = __ockl_wfscan_add_u32(words[LOCAL(x)], true); }

// Folds 200 words in LDS with three kinds of atomic.
KERNEL fold(u64 *words) {
  SHARED u64 sum, swapped;
  SHARED int least;
  sum = swapped = least = 0;
  barrier();
  u64 word = words[LOCAL(x)], seen = 0;
  __atomic_fetch_add(&sum, word, __ATOMIC_RELAXED);
  __atomic_fetch_min(&least, (int)word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&swapped, &seen, seen + word, false, 0, 0)) {}
  barrier();
  words[0] = sum, words[1] = swapped, words[2] = least;
}

KERNEL halve(float *value) { *value /= 2; }

KERNEL store(u64 *to, u64 value) { *to = value; }

KERNEL index_private(u64 *out, u64 index) {
  volatile u64 words[40];
  words[index] = 7;
  *out = words[index];
}

// The first workgroup waits for the second.
KERNEL wait(u64 *flag) {
  if (GROUP(x) == 1) __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) __builtin_amdgcn_s_sleep(1);
  __builtin_amdgcn_s_sendmsg(1, 40 + GROUP(x));
}

KERNEL trap() { __builtin_trap(); }

KERNEL unknown() { asm volatile(".global here\n.p2align 3\nhere: v_cubeid_f32 v0, v1, v2, v3"); }
