// Two LDS pointers of different alignment, after some fixed LDS. Each word becomes the sum of
// what three other work-items stored, which is right only if the three parts do not overlap.
// Libraries are linked late, so a call to one would make the kernel list every service slot.
kernel void two_tiles(global uint *words, local uchar *bytes, local uint4 *vectors) {
  local uint fixed[5];
  uint size = __builtin_amdgcn_workgroup_size_x(), lane = __builtin_amdgcn_workitem_id_x();
  uint i = __builtin_amdgcn_workgroup_id_x() * size + lane, mirror = size - 1 - lane;
  bytes[lane] = lane;
  vectors[lane].w = words[i];
  if (lane < 5) fixed[lane] = 1000 * lane;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  words[i] = bytes[mirror] + vectors[mirror].w + fixed[(lane & 3) + 1];
}
