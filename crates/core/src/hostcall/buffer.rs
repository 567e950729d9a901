//! The shared buffer: a few control words, a header for each packet, then a payload for each.

use alloc::vec::Vec;
use core::array;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{LANES, Request, Violation};

const HEADERS: usize = 0;
const PAYLOADS: usize = 1;
const DOORBELL: usize = 2;
const FREE_STACK: usize = 3;
const READY_STACK: usize = 4;
const INDEX_MASK: usize = 5;
/// Six are used. The rest keeps the first header off their cache line.
const CONTROL_WORDS: usize = 8;

const NEXT: usize = 0;
const ACTIVE_LANES: usize = 1;
/// The service is the low half, and the flags are the high half.
const SERVICE_AND_FLAGS: usize = 2;
const HEADER_WORDS: usize = 3;
const READY: u64 = 1 << 32;

const REQUEST_WORDS: usize = size_of::<Request>() / 8;
const PAYLOAD_WORDS: usize = LANES * REQUEST_WORDS;

/// Memory that the host and the device see at the same address.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    words: &'a [AtomicU64],
    pub(super) packets: usize,
}

/// One wave's call.
pub(super) struct Packet<'a> {
    header: &'a [AtomicU64],
    payload: &'a [AtomicU64],
}

impl<'a> Buffer<'a> {
    /// The words for a device that holds this many waves. Each needs a packet of its own, since
    /// device code never checks that one is free.
    pub fn words_for(waves: usize) -> usize {
        CONTROL_WORDS + waves.max(2) * (HEADER_WORDS + PAYLOAD_WORDS)
    }

    /// Lays out `words` with every packet free. `doorbell` is the handle of an HSA signal.
    ///
    /// # Panics
    /// If there are fewer words than [`Self::words_for`] ever gives.
    pub fn new(words: &'a [AtomicU64], doorbell: u64) -> Self {
        assert!(words.len() >= Self::words_for(0), "a hostcall buffer has at least two packets");
        let packets = (words.len() - CONTROL_WORDS) / (HEADER_WORDS + PAYLOAD_WORDS);
        let buffer = Self { words, packets };
        let mut top = 0;
        for index in 0..packets {
            let header = buffer.packet(index).header;
            header[NEXT].store(top, Relaxed);
            header[SERVICE_AND_FLAGS].store(0, Relaxed);
            // Bits above the mask count reuses. A link of 0 is null, so packet 0 starts with one.
            top = if index == 0 { buffer.index_mask() + 1 } else { index as u64 };
        }
        let first = buffer.packet(0);
        words[HEADERS].store(first.header.as_ptr().addr() as u64, Relaxed);
        words[PAYLOADS].store(first.payload.as_ptr().addr() as u64, Relaxed);
        words[DOORBELL].store(doorbell, Relaxed);
        words[INDEX_MASK].store(buffer.index_mask(), Relaxed);
        words[READY_STACK].store(0, Relaxed);
        words[FREE_STACK].store(top, Release);
        buffer
    }

    /// The waiting packets, oldest first. The whole list is read before any is served, because a
    /// wave relinks its packet as soon as it has the answer.
    pub(super) fn take_ready(self) -> Result<impl Iterator<Item = Packet<'a>>, Violation> {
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
            let packet = self.packet(index as usize);
            if packet.header[SERVICE_AND_FLAGS].load(Relaxed) & READY == 0 {
                return Err(Violation::NotReady(index as usize));
            }
            link = packet.header[NEXT].load(Relaxed);
            ready.push(packet);
        }
        Ok(ready.into_iter().rev())
    }

    fn index_mask(self) -> u64 {
        self.packets.next_power_of_two() as u64 - 1
    }

    fn packet(self, index: usize) -> Packet<'a> {
        let (headers, payloads) = self.words[CONTROL_WORDS..].split_at(self.packets * HEADER_WORDS);
        Packet {
            header: &headers[index * HEADER_WORDS..][..HEADER_WORDS],
            payload: &payloads[index * PAYLOAD_WORDS..][..PAYLOAD_WORDS],
        }
    }
}

impl Packet<'_> {
    pub fn service(&self) -> u32 {
        self.header[SERVICE_AND_FLAGS].load(Relaxed) as u32
    }

    /// Each active lane, lowest first, with a copy of its words.
    pub fn requests(&self) -> impl Iterator<Item = (usize, Request)> {
        let active = self.header[ACTIVE_LANES].load(Relaxed);
        (0..LANES).filter(move |lane| active >> lane & 1 == 1).map(|lane| {
            (lane, array::from_fn(|word| self.payload[lane * REQUEST_WORDS + word].load(Relaxed)))
        })
    }

    pub fn reply(&self, lane: usize, reply: [u64; 2]) {
        for (word, value) in self.payload[lane * REQUEST_WORDS..].iter().zip(reply) {
            word.store(value, Relaxed);
        }
    }

    /// Lets the wave go on.
    pub fn release(self) {
        self.header[SERVICE_AND_FLAGS].fetch_and(!READY, Release);
    }
}
