// The builtins stand in for get_global_id and barrier, so that this builds without a device library.
__kernel void blur(__read_only image2d_t source, sampler_t sampler, __global float4 *restrict pixels,
                   __local float4 *row, float3 tint, uchar radius, __constant float *weights, int width) {
  int lane = __builtin_amdgcn_workitem_id_x();
  __constant long *implicit = (__constant long *)__builtin_amdgcn_implicitarg_ptr();
  long x = implicit[0] + __builtin_amdgcn_workgroup_id_x() * 256 + lane;
  row[lane] = x < width ? pixels[x] : 0;
  __builtin_amdgcn_s_barrier();
  float4 sum = 0;
  for (int i = 0; i <= radius && i <= lane; i++) sum += weights[i] * row[lane - i];
  if (x < width) pixels[x] = sum * (float4)(tint, 1);
}
