#include "prelude.h"

// Each work-item counts the lanes below it in its wave.
KERNEL lane(u32 *words) {
  words[__ockl_get_global_id(0)] = __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0));
}
