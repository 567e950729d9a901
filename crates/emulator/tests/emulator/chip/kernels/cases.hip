#define DEVICE __attribute__((device))
#include "cases.h"

// Inputs that differ between lanes need vector instructions.
extern "C" __attribute__((global)) void by_lane(const u64 *in, u64 *out, u64 cases) {
  u32 i = __builtin_amdgcn_workitem_id_x();
  compute(in + 3 * i, out + cases * i);
}

// Inputs that a wave shares get scalar ones.
extern "C" __attribute__((global)) void by_wave(const u64 *__restrict in, u64 *out, u64 cases) {
  u32 i = __builtin_amdgcn_workgroup_id_x();
  compute(in + 3 * i, out + cases * i);
}
