// The little of HIP that the samples need, so that they build without ROCm.
#pragma once
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))

template <typename T> __device__ inline T implicit_field(int v4_offset, int v5_offset) {
  auto *block = (const __attribute__((address_space(4))) char *)__builtin_amdgcn_implicitarg_ptr();
  return *(const __attribute__((address_space(4))) T *)(block + (CODE_OBJECT_VERSION < 5 ? v4_offset : v5_offset));
}

__device__ inline int *hostcall_buffer() { return implicit_field<int *>(24, 80); }

// A fixed group size needs no implicit block; asking for the real one does, from v5.
template <int GroupSize> __device__ inline int thread_index() {
  return __builtin_amdgcn_workgroup_id_x() * GroupSize + __builtin_amdgcn_workitem_id_x();
}

__device__ inline int thread_index() {
  return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
}
