// Kernels that call the host, well and badly.
#include "prelude.h"

typedef long long2 __attribute__((ext_vector_type(2)));
extern "C" {
DEVICE u64 __ockl_dm_alloc(u64);
DEVICE void __ockl_dm_dealloc(u64);
DEVICE long2 __ockl_call_host_function(u64, u64, u64, u64, u64, u64, u64, u64);
DEVICE long2 __ockl_hostcall_preview(u32, u64, u64, u64, u64, u64, u64, u64, u64);
DEVICE u64 __ockl_fprintf_stderr_begin();
DEVICE u64 __ockl_fprintf_append_string_n(u64, const char *, u64, u32);
}

KERNEL count(u32 tag) { printf("%u %u\n", tag, (u32)__ockl_get_global_id(0)); }

// Neighbouring lanes send different numbers of packets.
KERNEL tails(const char *text) {
  u32 i = __ockl_get_global_id(0);
  printf("%u %s|\n", i, text + i);
}

KERNEL streams() {
  printf("out\t\x1b[2J\r\xff\n");
  __ockl_fprintf_append_string_n(__ockl_fprintf_stderr_begin(), "err\a\n", 6, 1);
}

KERNEL maybe(u32 *out, u32 prints) {
  *out = 7;
  if (prints) printf("printed\n");
}

KERNEL chatter(u32 *out, u32 lines) {
  for (u32 line = 0; lines == 0 || line < lines; line++) printf("line\n");
  *out = 7;
}

KERNEL last_words(volatile u32 *flag, u32 traps) {
  printf("last words\n");
  if (traps) __builtin_trap();
  while (*flag == 0) {}
}

KERNEL bad_formats(int *results) {
  results[0] = printf("%n\n", results);
  results[1] = printf("%2000000000d\n", 1);
  results[2] = printf("fine\n");
}

KERNEL call(long2 *out, u64 function) {
  u64 i = __ockl_get_global_id(0);
  out[i] = __ockl_call_host_function(function, i, 2, 3, 4, 5, 6, 7);
}

KERNEL take(u64 *blocks, u64 size) {
  u64 i = __ockl_get_global_id(0);
  u64 *block = (u64 *)(blocks[i] = __ockl_dm_alloc(size));
  if (block) block[0] = i, block[size / 8 - 1] = 1000 * i;
}

// Swaps each address for the sum of what `take` wrote there.
KERNEL give_back(u64 *blocks, u64 size) {
  u64 i = __ockl_get_global_id(0);
  u64 *block = (u64 *)blocks[i];
  blocks[i] = block[0] + block[size / 8 - 1];
  __ockl_dm_dealloc((u64)block);
}

KERNEL raw(u64 *reply, u32 service, u64 first, u64 second) {
  *reply = __ockl_hostcall_preview(service, first, second, 0, 0, 0, 0, 0, 0).x;
}

KERNEL report() {
  u64 i = __ockl_get_global_id(0);
  __ockl_hostcall_preview(4, 0x1000 + 4 * i, 0xabc0, 1, 2, 3, 5, 1, 4);
}

KERNEL endless() {
  for (u64 descriptor = 7 << 5 | 1;;)
    descriptor = __ockl_hostcall_preview(2, descriptor, 1, 1, 1, 1, 1, 1, 1).x;
}

// Makes packet 0 ready, and its own successor. The offset is v5's.
KERNEL cycle() {
  volatile u64 *buffer = ((u64 **)__builtin_amdgcn_implicitarg_ptr())[10];
  volatile u64 *header = (u64 *)buffer[0];
  header[2] = 1ul << 32;
  buffer[4] = header[0] = buffer[5] + 1;
  printf("never\n");
}
