// One call of the host function in PAIR, through the pointer at the listed offset. Part of probe.s.
//
// No other wave uses the buffer. So the probe borrows the top free packet without popping it, and
// puts its `next` back afterwards.

.set BUFFER_HEADERS, 0
.set BUFFER_PAYLOADS, 8
.set BUFFER_DOORBELL, 16
.set BUFFER_FREE, 24
.set BUFFER_READY, 32
.set BUFFER_MASK, 40
.set HEADER_NEXT, 0
.set HEADER_LANES, 8
.set HEADER_SERVICE, 16
.set HEADER_CONTROL, 20
.set SIGNAL_VALUE, 8
.set SIGNAL_MAILBOX, 16
.set SIGNAL_EVENT, 24
.set FUNCTION_CALL, 1
.set READY, 1

  settled s_load_dword s[AT], s[ORDERS:ORDERS+1], ORDER_HOSTCALL_OFFSET
  settled s_load_dwordx2 s[BUFFER:BUFFER+1], s[SEGMENT:SEGMENT+1], s[AT]
  load_pair LINK, BUFFER, BUFFER_FREE
  acquire
  load_pair HEADER, BUFFER, BUFFER_MASK
  settled s_and_b32 s[AT], s[LINK], s[HEADER]
  load_pair HEADER, BUFFER, BUFFER_HEADERS
  index HEADER, 24
  load_pair PAYLOAD, BUFFER, BUFFER_PAYLOADS
  index PAYLOAD, 4096
  system_load global_load_dwordx2 v[6:7], v0, s[HEADER:HEADER+1] offset:HEADER_NEXT

  store_pair PAIR, PAYLOAD, 0
  settled s_load_dwordx2 s[PAIR:PAIR+1], s[ORDERS:ORDERS+1], ORDER_QUESTION
  store_pair PAIR, PAYLOAD, 8
  store_word 0, HEADER, HEADER_NEXT
  store_word 0, HEADER, HEADER_NEXT+4
  store_word 1, HEADER, HEADER_LANES
  store_word 0, HEADER, HEADER_LANES+4
  store_word FUNCTION_CALL, HEADER, HEADER_SERVICE
  store_word READY, HEADER, HEADER_CONTROL

  // The ready stack is empty, so one compare-and-swap against 0 pushes the packet.
  v_mov_b32 v2, s[LINK]
  v_mov_b32 v3, s[LINK+1]
  v_mov_b32 v4, 0
  v_mov_b32 v5, 0
  release
  system_atomic global_atomic_cmpswap_x2 v0, v[2:5], s[BUFFER:BUFFER+1] offset:BUFFER_READY

  // Add 1 to the doorbell, and interrupt the host if it asks for that.
  load_pair PAIR, BUFFER, BUFFER_DOORBELL
  v_mov_b32 v2, 1
  v_mov_b32 v3, 0
  release
  system_atomic global_atomic_add_x2 v0, v[2:3], s[PAIR:PAIR+1] offset:SIGNAL_VALUE
  load_pair MAILBOX, PAIR, SIGNAL_MAILBOX
  s_cmp_eq_u64 s[MAILBOX:MAILBOX+1], 0
  s_cbranch_scc1 .Lwait
  system_load global_load_dword v2, v0, s[PAIR:PAIR+1] offset:SIGNAL_EVENT
  v_mov_b32 v3, 0
  release
  system_store global_store_dwordx2 v0, v[2:3], s[MAILBOX:MAILBOX+1]
  settled v_readfirstlane_b32 s[TEMP], v2
  settled s_and_b32 m0, s[TEMP], EVENT_MASK
  s_sendmsg sendmsg(MSG_INTERRUPT)

.Lwait:
  s_sleep 1
  system_load global_load_dword v2, v0, s[HEADER:HEADER+1] offset:HEADER_CONTROL
  acquire
  settled v_readfirstlane_b32 s[TEMP], v2
  settled s_and_b32 s[TEMP], s[TEMP], READY
  s_cbranch_scc1 .Lwait

  load_pair PAIR, PAYLOAD, 0
  store_pair PAIR, OUTPUT, OUT_ANSWER
  system_store global_store_dwordx2 v0, v[6:7], s[HEADER:HEADER+1] offset:HEADER_NEXT
