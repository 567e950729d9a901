#include "../prelude.h"

KERNEL scale(float *out, int n) { out[__ockl_get_global_id(0)] *= n; }
