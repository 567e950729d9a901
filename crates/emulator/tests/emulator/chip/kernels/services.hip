// Pulls in the parts of the device libraries that call the host.
#include "../../../../../../tests/kernels/prelude.h"

typedef long long2 __attribute__((ext_vector_type(2)));
extern "C" {
DEVICE u64 __ockl_dm_alloc(u64);
DEVICE void __ockl_dm_dealloc(u64);
DEVICE long2 __ockl_call_host_function(u64, u64, u64, u64, u64, u64, u64, u64);
}

KERNEL services(u64 *words, const char *text) {
  u64 i = __ockl_get_global_id(0);
  words[i] = __ockl_dm_alloc(words[i]);
  words[i + 1] = __ockl_call_host_function(words[0], i, 0, 0, 0, 0, 0, 0).x;
  printf("%lu %s\n", i, text);
  __ockl_dm_dealloc(words[i + 2]);
}
