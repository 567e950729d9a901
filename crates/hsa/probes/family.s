// What differs between processor families, for probe.s.
//
// Fences and cache bits are those of AMDGPUUsage's memory model at system scope. A probe need not
// be fast, so it does not schedule around hazards: `settle` waits out all of them.

.set MAJOR, .amdgcn.gfx_generation_number
.set MINOR, .amdgcn.gfx_generation_minor
.set IS_GFX90A, MAJOR == 9 && MINOR == 0 && .amdgcn.gfx_generation_stepping == 10
.set IS_GFX94X, MAJOR == 9 && MINOR >= 4

// The bits of m0 that carry an event's id to the driver.
.if MAJOR == 10
  .set EVENT_MASK, 0x7fffff
.else
  .set EVENT_MASK, 0xffffff
.endif

// Waits for every counter. From gfx10 it also waits for registers in flight. On gfx9 the longest
// hazard that applies is 5 wait states, from a vector write of an SGPR to its use as an address.
.macro settle
  .if MAJOR == 12
    s_wait_loadcnt 0
    s_wait_storecnt 0
    s_wait_kmcnt 0
    s_wait_alu 0
  .elseif MAJOR >= 10
    s_waitcnt 0
    s_waitcnt_vscnt null, 0
    s_waitcnt_depctr 0
  .else
    s_waitcnt 0
    s_nop 4
  .endif
.endm

.macro settled instruction:vararg
  \instruction
  settle
.endm

// The three kinds of access, each at system scope.
.macro system_load instruction:vararg
  .if MAJOR == 12
    \instruction scope:SCOPE_SYS
  .elseif MAJOR == 10
    \instruction glc dlc
  .elseif IS_GFX94X
    \instruction sc0 sc1
  .else
    \instruction glc
  .endif
  settle
.endm

.macro system_store instruction:vararg
  .if MAJOR == 12
    \instruction scope:SCOPE_SYS
  .elseif IS_GFX94X
    \instruction sc0 sc1
  .else
    \instruction
  .endif
  settle
.endm

// An atomic that returns nothing.
.macro system_atomic instruction:vararg
  .if MAJOR == 12
    \instruction scope:SCOPE_SYS
  .elseif IS_GFX94X
    \instruction sc1
  .else
    \instruction
  .endif
  settle
.endm

.macro release
  .if MAJOR == 12
    global_wb scope:SCOPE_SYS
  .elseif IS_GFX94X
    buffer_wbl2 sc0 sc1
  .elseif IS_GFX90A
    buffer_wbl2
  .endif
  settle
.endm

.macro acquire
  .if MAJOR == 12
    global_inv scope:SCOPE_SYS
  .elseif MAJOR >= 10
    buffer_gl1_inv
    buffer_gl0_inv
  .elseif IS_GFX94X
    buffer_inv sc0 sc1
  .elseif IS_GFX90A
    buffer_invl2
    buffer_wbinvl1_vol
  .else
    buffer_wbinvl1_vol
  .endif
  settle
.endm

// Instruction prefetch reads past the last instruction, by up to 16 cache lines on gfx90a.
.macro pad_code
  .p2align 7
  .rept 256
    .if MAJOR >= 10
      s_code_end
    .else
      s_nop 0
    .endif
  .endr
.endm
