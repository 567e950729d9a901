// Kernels for arguments that are given by name.
#include "prelude.h"

struct Shape { int rows, strides[2]; };
struct Params {
  char flag;
  const float *in;
  Shape shape;
  u32 mode : 3;
  int shift : 5;
  union { u32 bits; float scale; };
  float *out;
};

KERNEL scale(Params p, double offset, bool negates) {
  u32 i = __ockl_get_global_id(0);
  if (i < p.shape.rows) p.out[i] = (negates ? -1 : 1) * p.in[i * p.shape.strides[1]] * p.scale + (float)offset;
}

KERNEL count(int *out, const _Float16 *halves) {
  u32 i = __ockl_get_global_id(0);
  out[i] = halves ? (int)halves[i] : -i;
}
