// Kernels for the tests of the emulated driver. Each takes one pointer and one number.
#define KERNEL extern "C" __attribute__((global)) void

KERNEL store(unsigned *out, unsigned value) { *out = value; }

KERNEL await(unsigned *flag, unsigned value) {
  while (__atomic_load_n(flag, __ATOMIC_RELAXED) != value) {}
}

KERNEL stack(unsigned *out, unsigned value) {
  volatile unsigned array[64];
  array[value % 64] = value;
  *out = array[value % 64];
}

KERNEL trap(unsigned *out, unsigned value) { __builtin_trap(); }

KERNEL unknown(unsigned *out, unsigned value) { asm volatile(".long 0xbfff0000"); }
