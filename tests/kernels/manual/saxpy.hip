// It stands alone, so that the manual can compile it with no device library.
extern "C" __attribute__((global)) void saxpy(float a, const float *x, float *y, unsigned n) {
  unsigned group = __builtin_amdgcn_workgroup_id_x(), size = __builtin_amdgcn_workgroup_size_x();
  unsigned i = group * size + __builtin_amdgcn_workitem_id_x();
  if (i < n) y[i] += a * x[i];
}
