#include "../prelude.h"

KERNEL hello(int answer) { printf("work-item %lu has %d\n", __ockl_get_global_id(0), answer); }
