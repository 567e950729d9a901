// What the kernels need of HIP's headers, declared straight from the device libraries.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;

extern "C" {
DEVICE u64 __ockl_get_global_id(u32);
DEVICE u64 __ockl_get_global_size(u32);
DEVICE u64 __ockl_get_group_id(u32);
DEVICE u64 __ockl_get_local_id(u32);
DEVICE u64 __ockl_get_local_size(u32);
DEVICE u64 __ockl_get_num_groups(u32);
DEVICE u32 __ockl_get_work_dim();
DEVICE int printf(const char *, ...);
}

static DEVICE inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
