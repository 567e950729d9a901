// Built with -mprintf-kind=buffered, it prints where its buffer is. The offset is v5's.
#include "prelude.h"

KERNEL where() { printf("%lu", ((u64 *)__builtin_amdgcn_implicitarg_ptr())[9]); }
