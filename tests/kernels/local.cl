// Two LDS pointers of different alignment, after some fixed LDS. Each word becomes the sum of
// what three other work-items stored, which is right only if the three parts do not overlap.
kernel void two_tiles(global uint *words, local uchar *bytes, local uint4 *vectors) {
  local uint fixed[5];
  uint i = get_global_id(0), lane = get_local_id(0), mirror = get_local_size(0) - 1 - lane;
  bytes[lane] = lane;
  vectors[lane].w = words[i];
  if (lane < 5) fixed[lane] = 1000 * lane;
  barrier(CLK_LOCAL_MEM_FENCE);
  words[i] = bytes[mirror] + vectors[mirror].w + fixed[(lane & 3) + 1];
}
