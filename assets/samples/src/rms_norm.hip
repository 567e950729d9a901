#include "device.h"

struct Tile {
  int rows, cols, stride;
};

__global__ void rms_norm(float *out, const float *in, bool fused, short heads, float eps, Tile tile,
                         const float *gamma, int n) {
  int row = thread_index<256>();
  // Stands in for a device assert, which reports through the hostcall buffer.
  if (heads <= 0) *(volatile int *)hostcall_buffer();
  if (row >= n || row >= tile.rows) return;
  int start = row * tile.stride;
  float sum = 0;
  for (int i = 0; i < tile.cols; i++) sum += in[start + i] * in[start + i];
  float scale = __builtin_amdgcn_rsqf(sum / tile.cols + eps);
  for (int i = 0; i < tile.cols; i++) out[start + i] = in[start + i] * scale * (fused ? gamma[i] : 1);
}
