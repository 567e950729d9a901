//! The buffer of the stacks protocol: control words, a header for each packet, a payload for each.

use alloc::vec::Vec;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::buffer::{CONTROL_WORDS, FEWEST_PACKETS, address};
use super::packet::{PAYLOAD_WORDS, Packet};
use super::{Violation, phases};

const HEADERS: usize = 0;
const PAYLOADS: usize = 1;
const DOORBELL: usize = 2;
const FREE_STACK: usize = 3;
const READY_STACK: usize = 4;
const INDEX_MASK: usize = 5;

const NEXT: usize = 0;
const ACTIVE_LANES: usize = 1;
/// The service is the low half, and the flags are the high half.
const SERVICE_AND_FLAGS: usize = 2;
pub(super) const HEADER_WORDS: usize = 3;
const READY: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub(super) struct Stacks<'a> {
    pub words: &'a [AtomicU64],
    pub packets: usize,
}

impl<'a> Stacks<'a> {
    pub fn lay_out(self, doorbell: u64) {
        let mut top = 0;
        for index in 0..self.packets {
            let header = self.header(index);
            header[NEXT].store(top, Relaxed);
            header[ACTIVE_LANES].store(0, Relaxed);
            header[SERVICE_AND_FLAGS].store(0, Relaxed);
            // Bits above the mask count reuses. A link of 0 is null, so packet 0 starts with one.
            top = if index == 0 { self.index_mask() + 1 } else { index as u64 };
        }
        self.lay_out_decoys();
        self.words[HEADERS].store(address(self.header(0)), Relaxed);
        self.words[PAYLOADS].store(address(self.payload(0)), Relaxed);
        self.words[DOORBELL].store(doorbell, Relaxed);
        self.words[INDEX_MASK].store(self.index_mask(), Relaxed);
        self.words[READY_STACK].store(0, Relaxed);
        self.words[FREE_STACK].store(top, Release);
    }

    /// Makes a wave that expects phases show itself, and do no harm. It takes the headers for its
    /// own phases, the payloads for the host's, and the doorbell's first word for its claims. Told
    /// of a few packets whose phases all differ, it claims each in turn and gives it back, for ever.
    fn lay_out_decoys(self) {
        const DECOY_WORDS: usize = FEWEST_PACKETS * HEADER_WORDS;
        self.payload(0)[..DECOY_WORDS].iter().for_each(|word| word.store(u64::MAX, Relaxed));
        let decoys = DECOY_WORDS * phases::PER_WORD;
        self.words[phases::PACKET_COUNT].store(decoys as u64, Relaxed);
    }

    /// The waiting packets, oldest first. The whole list is read before any is served, because a
    /// wave relinks its packet as soon as it has the answer.
    pub fn take_ready(self) -> Result<Vec<Packet<'a>>, Violation> {
        let mut ready = Vec::new();
        let mut link = self.words[READY_STACK].swap(0, Acquire);
        while link != 0 {
            let (index, packets) = (link & self.index_mask(), self.packets);
            if index >= packets as u64 {
                return Err(Violation::PacketOutOfRange { index, packets });
            }
            if ready.len() == packets {
                return Err(Violation::Cycle);
            }
            let header = self.header(index as usize);
            let service_and_flags = header[SERVICE_AND_FLAGS].load(Relaxed);
            if service_and_flags & READY == 0 {
                return Err(Violation::NotReady(index as usize));
            }
            link = header[NEXT].load(Relaxed);
            ready.push(Packet {
                service: service_and_flags as u32,
                active_lanes: header[ACTIVE_LANES].load(Relaxed),
                payload: self.payload(index as usize),
                awaited: &header[SERVICE_AND_FLAGS],
                awaited_bit: READY,
            });
        }
        ready.reverse();
        Ok(ready)
    }

    fn index_mask(self) -> u64 {
        self.packets.next_power_of_two() as u64 - 1
    }

    fn header(self, index: usize) -> &'a [AtomicU64] {
        &self.words[CONTROL_WORDS + index * HEADER_WORDS..][..HEADER_WORDS]
    }

    fn payload(self, index: usize) -> &'a [AtomicU64] {
        let first = CONTROL_WORDS + self.packets * HEADER_WORDS;
        &self.words[first + index * PAYLOAD_WORDS..][..PAYLOAD_WORDS]
    }
}
