// C = alpha * A * B for 1 x 1 matrices: the argument block of a hand-written GEMM, without its tuning.
// Each argument has a 16-byte slot, and the host's struct ends in bytes that the metadata leaves out.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_code_object_version 5

.text
.globl gemm_f32
.p2align 8
.type gemm_f32,@function
gemm_f32:
  s_load_dwordx2 s[4:5], s[0:1], 0x00 // C
  s_load_dwordx2 s[6:7], s[0:1], 0x10 // A
  s_load_dwordx2 s[8:9], s[0:1], 0x20 // B
  s_load_dword s10, s[0:1], 0x30      // alpha
  s_waitcnt lgkmcnt(0)
  s_load_dword s11, s[6:7], 0
  s_load_dword s12, s[8:9], 0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v0, 0
  v_mov_b32 v1, s10
  v_mul_f32 v1, s11, v1
  v_mul_f32 v1, s12, v1
  global_store_dword v0, v1, s[4:5]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel gemm_f32
  .amdhsa_kernarg_size 160
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: gemm_f32
    .symbol: gemm_f32.kd
    .kernarg_segment_size: 160
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 22
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
    .args:
      - {.name: C, .type_name: 'float*', .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: A, .type_name: 'float*', .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: B, .type_name: 'float*', .offset: 32, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: alpha, .type_name: float, .offset: 48, .size: 4, .value_kind: by_value}
      - {.name: rows, .type_name: uint, .offset: 64, .size: 4, .value_kind: by_value}
      - {.name: cols, .type_name: uint, .offset: 80, .size: 4, .value_kind: by_value}
      - {.name: depth, .type_name: uint, .offset: 96, .size: 4, .value_kind: by_value}
...
.end_amdgpu_metadata
