// A test takes the implicit fields out of this kernel's metadata, as old compilers left them out.
#include "prelude.h"

KERNEL positional(u64 a, u64 b) { printf("%lu %lu\n", a, b); }
