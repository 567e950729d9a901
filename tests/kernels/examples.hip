// The kernels that the examples of kernarg-hsa launch.
#include "prelude.h"

typedef long long2 __attribute__((ext_vector_type(2)));
extern "C" DEVICE long2 __ockl_call_host_function(u64, u64, u64, u64, u64, u64, u64, u64);

KERNEL scale(float factor, float *values) { values[__ockl_get_global_id(0)] *= factor; }

KERNEL ask(u64 function) {
  long2 answer = __ockl_call_host_function(function, 2, 3, 0, 0, 0, 0, 0);
  if (answer.x != 5 || answer.y != 6) __builtin_trap();
}
