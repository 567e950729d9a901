// For the load scan. Each kernel reads its arguments in another way, and none needs a library.
#include "prelude.h"

struct Table {
  u32 entries[40];
};

static DEVICE u32 lane() { return __builtin_amdgcn_workitem_id_x(); }

KERNEL narrow(u32 *out, u32 count, u8 flag, Table unused, u16 tag) {
  out[lane()] = count + flag + tag + __builtin_amdgcn_workgroup_size_x();
}

KERNEL wide_constants(double *out, u64 seed, double scale, Table table) {
  out[lane()] = out[lane()] * 1.23456789 + scale;
  if ((seed ^ 0x123456789abcdef) > 0xfedcba987654321) {
    *(volatile u32 *)out = table.entries[33];
  }
}

KERNEL late_loads(volatile float *out, u32 rounds, Table table) {
  for (u32 round = 0; round < rounds; round++) {
    out[lane()] = out[lane() + round] * out[round] + 3;
    out[round] = out[lane() + 7] / out[round + 1];
  }
  if (rounds > 9) {
    out[1] = table.entries[20];
  }
}

// Which entry these two load is not known before they run.
KERNEL uniform_index(u32 *out, u32 index, Table table) { *out = table.entries[index]; }

KERNEL lane_index(u32 *out, Table table) { *out = table.entries[lane()]; }
