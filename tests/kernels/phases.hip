// Speaks hostcall's phases protocol. It replaces the transport of the installed device library,
// whose printf, malloc and host calls then go through it.
#include "prelude.h"

typedef long long2 __attribute__((ext_vector_type(2)));
#define GLOBAL __attribute__((address_space(1)))
#define ON_DEVICE __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT
extern "C" {
DEVICE u32 __ockl_lane_u32();
DEVICE void __ockl_hsa_signal_add(u64, long, int);
DEVICE u64 __ockl_dm_alloc(u64);
DEVICE void __ockl_dm_dealloc(u64);
DEVICE long2 __ockl_call_host_function(u64, u64, u64, u64, u64, u64, u64, u64);
}

struct Header {
  u64 lanes;
  u32 service;
};

struct Exchange {
  GLOBAL u32 *asked, *answered, *claims;
  GLOBAL Header *headers;
  GLOBAL u64 *payloads;
  u64 doorbell;
  u32 packets;
};

// The ticks after a ring in which no wave rings again.
#ifndef QUIET
#define QUIET 1000
#endif
static DEVICE u64 rang_at asm("last_signal_time");

#define STEP static DEVICE inline __attribute__((always_inline))

STEP bool is_pending(GLOBAL Exchange *exchange, u32 packet) {
  return __atomic_load_n(exchange->asked + packet, __ATOMIC_ACQUIRE) !=
         __atomic_load_n(exchange->answered + packet, __ATOMIC_ACQUIRE);
}

STEP void give_back(GLOBAL Exchange *exchange, u32 packet) {
  __hip_atomic_fetch_and(exchange->claims + (packet >> 5), ~(1u << (packet & 31)), ON_DEVICE);
}

STEP u32 claim(GLOBAL Exchange *exchange) {
  for (u32 packet = 0;; packet = packet + 1 < exchange->packets ? packet + 1 : 0) {
    u32 bit = 1u << (packet & 31);
    if (__hip_atomic_fetch_or(exchange->claims + (packet >> 5), bit, ON_DEVICE) & bit)
      __builtin_amdgcn_s_sleep(1);
    else if (is_pending(exchange, packet))
      give_back(exchange, packet);
    else
      return packet;
  }
}

STEP void ask(GLOBAL Exchange *exchange, u32 packet) {
  __atomic_store_n(exchange->asked + packet, exchange->asked[packet] ^ 1, __ATOMIC_RELEASE);
  u64 now = __builtin_readsteadycounter();
  if (now - __hip_atomic_exchange(&rang_at, now, ON_DEVICE) > QUIET)
    __ockl_hsa_signal_add(exchange->doorbell, 1, __ATOMIC_RELEASE);
}

extern "C" DEVICE long2 __ockl_hostcall_internal(void *buffer, u32 service, u64 a, u64 b, u64 c,
                                                 u64 d, u64 e, u64 f, u64 g, u64 h) {
  GLOBAL Exchange *exchange = (GLOBAL Exchange *)buffer;
  u32 lane = __ockl_lane_u32();
  bool leads = lane == __builtin_amdgcn_readfirstlane(lane);
  u32 packet = __builtin_amdgcn_readfirstlane(leads ? claim(exchange) : 0);

  volatile GLOBAL u64 *slot = exchange->payloads + 8 * (64 * (u64)packet + lane);
  slot[0] = a, slot[1] = b, slot[2] = c, slot[3] = d;
  slot[4] = e, slot[5] = f, slot[6] = g, slot[7] = h;
  exchange->headers[packet].lanes = __builtin_amdgcn_read_exec();
  exchange->headers[packet].service = service;
  if (leads) ask(exchange, packet);
  while (__builtin_amdgcn_readfirstlane(is_pending(exchange, packet))) __builtin_amdgcn_s_sleep(1);

  long2 answer = {(long)slot[0], (long)slot[1]};
  if (leads) give_back(exchange, packet);
  return answer;
}

KERNEL count() { printf("%u\n", (u32)__ockl_get_global_id(0)); }

KERNEL call(long2 *out, u64 function) {
  u64 i = __ockl_get_global_id(0);
  out[i] = __ockl_call_host_function(function, i, 2, 3, 4, 5, 6, 7);
}

#ifdef MALLOC
KERNEL borrow(u64 *out) {
  volatile u64 *block = (u64 *)__ockl_dm_alloc(8192);
  block[1023] = 77;
  *out = block[1023];
  __ockl_dm_dealloc((u64)block);
}
#endif

// The instruction that the stacks protocol is made of.
#ifdef COMPARE_SWAP
KERNEL swap(u64 *word) { __sync_val_compare_and_swap(word, 1, 2); }
#endif

KERNEL spin() {
  for (;;) __builtin_amdgcn_s_sleep(1);
}
