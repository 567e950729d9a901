// Two builds of a library: with -DNEW, scan takes one more argument.
#include "../prelude.h"

#ifdef NEW
KERNEL scan(int *out, const int *in, int n, int *total) { *total = out[n] = in[n]; }
#else
KERNEL scan(int *out, const int *in, int n) { out[n] = in[n]; }
#endif

KERNEL scan_v2(int *out, const int *in, long n) { out[n] = in[n]; }

KERNEL report(const int *total) { printf("%d\n", *total); }
