; The globals that other clangs put beside a region's kernel. A test fills in the version.
target triple = "amdgcn-amd-amdhsa"

@__omp_offloading_1_2_moded_l3_exec_mode = protected constant i8 3

define amdgpu_kernel void @__omp_offloading_1_2_moded_l3(ptr %0, ptr %1) {
  ret void
}

define amdgpu_kernel void @__omp_offloading_1_2__Z4barePi_l9(ptr %0, ptr %1) {
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"clang version MAJOR.0.1"}
