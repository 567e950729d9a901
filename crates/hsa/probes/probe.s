// The probe of `kernarg confirm`: one work-item that reports what it received.
//
// It runs under another kernel's user SGPRs, so it takes nothing from them or from the segment.
// The host writes its orders into the image before loading it. crates/core/src/launch/confirm/probe.rs
// has the other side of both records. No instruction uses a lane mask, so the same code runs in
// waves of 32 and 64.

.include "family.s"

// The orders, after their 8-byte mark.
.set ORDER_OUTPUT, 8
.set ORDER_POINTER_SGPR, 16
.set ORDER_BYTES, 20
.set ORDER_FUNCTION, 24
.set ORDER_HOSTCALL_OFFSET, 32
.set ORDER_QUESTION, 40

// The output.
.set OUT_ENTRY, 0
.set OUT_ANSWER, 8
.set OUT_SGPRS, 16
.set OUT_SEGMENT, 80

// Registers. User and system SGPRs end below s36. v0 stays 0, as every access's offset.
.set ENTRY, 36
.set TEMP, 37
.set ORDERS, 38
.set OUTPUT, 40
.set SEGMENT, 42
.set LIMIT, 44
.set AT, 45
.set BUFFER, 46
.set LINK, 48
.set HEADER, 50
.set PAYLOAD, 52
.set PAIR, 54
.set MAILBOX, 56

.macro load_pair to, base, at
  system_load global_load_dwordx2 v[2:3], v0, s[\base:\base+1] offset:\at
  v_readfirstlane_b32 s[\to], v2
  settled v_readfirstlane_b32 s[\to+1], v3
.endm

.macro store_pair from, base, at
  v_mov_b32 v2, s[\from]
  v_mov_b32 v3, s[\from+1]
  system_store global_store_dwordx2 v0, v[2:3], s[\base:\base+1] offset:\at
.endm

.macro store_word value, base, at
  v_mov_b32 v2, \value
  system_store global_store_dword v0, v2, s[\base:\base+1] offset:\at
.endm

// Adds AT times `stride` to an address.
.macro index base, stride
  settled s_mul_i32 s[TEMP], s[AT], \stride
  settled s_add_u32 s[\base], s[\base], s[TEMP]
  settled s_addc_u32 s[\base+1], s[\base+1], 0
.endm

.text
.globl probe
.protected probe
.p2align 8
.type probe,@function
probe:
  // Firmware that preloads arguments skips the first 256 bytes.
  s_mov_b32 s[ENTRY], 1
  // Without this the branch has offset 0x3f, which gfx10.1 gets wrong. The assembler's own remedy
  // is a nop after the branch, and the padding would absorb that.
  s_nop 0
  s_branch .Lstart
  .p2align 8
  s_mov_b32 s[ENTRY], 2

.Lstart:
  s_getpc_b64 s[ORDERS:ORDERS+1]
  s_add_u32 s[ORDERS], s[ORDERS], orders@rel32@lo+4
  s_addc_u32 s[ORDERS+1], s[ORDERS+1], orders@rel32@hi+12
  settled v_mov_b32 v0, 0
  settled s_load_dwordx2 s[OUTPUT:OUTPUT+1], s[ORDERS:ORDERS+1], ORDER_OUTPUT
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    store_word s\n, OUTPUT, OUT_SGPRS+4*\n
  .endr

  // The segment's address is in one of five pairs.
  settled s_load_dword s[TEMP], s[ORDERS:ORDERS+1], ORDER_POINTER_SGPR
  settled s_mov_b64 s[SEGMENT:SEGMENT+1], s[0:1]
  .irp n, 2, 4, 6, 8
    s_cmp_eq_u32 s[TEMP], \n
    settled s_cselect_b64 s[SEGMENT:SEGMENT+1], s[\n:\n+1], s[SEGMENT:SEGMENT+1]
  .endr

  // Scalar loads, as compiled kernels use.
  settled s_load_dword s[LIMIT], s[ORDERS:ORDERS+1], ORDER_BYTES
  settled s_mov_b32 s[AT], 0
.Lcopy:
  s_cmp_ge_u32 s[AT], s[LIMIT]
  s_cbranch_scc1 .Lcopied
  settled s_load_dword s[TEMP], s[SEGMENT:SEGMENT+1], s[AT]
  v_mov_b32 v1, s[AT]
  v_mov_b32 v2, s[TEMP]
  system_store global_store_dword v1, v2, s[OUTPUT:OUTPUT+1] offset:OUT_SEGMENT
  settled s_add_u32 s[AT], s[AT], 4
  s_branch .Lcopy
.Lcopied:

  settled s_load_dwordx2 s[PAIR:PAIR+1], s[ORDERS:ORDERS+1], ORDER_FUNCTION
  s_cmp_eq_u64 s[PAIR:PAIR+1], 0
  s_cbranch_scc1 .Lend
  .include "hostcall.s"

.Lend:
  store_word s[ENTRY], OUTPUT, OUT_ENTRY
  s_endpgm
  pad_code

.macro descriptor more:vararg
  .amdhsa_kernel probe
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 64
    // Some gfx11 chips need 16 initial SGPRs. A compiler's padding counts on up to these three.
    .amdhsa_system_sgpr_workgroup_id_x 1
    .amdhsa_system_sgpr_workgroup_id_y 1
    .amdhsa_system_sgpr_workgroup_id_z 1
    \more
  .end_amdhsa_kernel
.endm

.rodata
.p2align 6
.if IS_GFX90A || IS_GFX94X
  descriptor .amdhsa_accum_offset 8
.else
  descriptor
.endif
// The host finds the descriptor by this mark, which follows it.
orders:
  .ascii "ORDERS->"
  .zero 40
