; Only clang 22 knows the attribute.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @clustered() "amdgpu-cluster-dims"="2,4,1" { ret void }
define amdgpu_kernel void @alone() "amdgpu-cluster-dims"="1,1,1" { ret void }
define amdgpu_kernel void @never() "amdgpu-cluster-dims"="0,0,0" { ret void }

; No device library is at hand for gfx1250, whose calls are of a new form. So this stands in.
define hidden void @__ockl_grid_sync() noinline {
  call void @llvm.amdgcn.s.sleep(i32 1)
  ret void
}

define amdgpu_kernel void @syncs() {
  call void @__ockl_grid_sync()
  ret void
}
