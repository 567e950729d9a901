//! One wave's call, which is the same in both protocols once it is found.

use core::array;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Relaxed, Release};

use super::{LANES, Request};

const REQUEST_WORDS: usize = size_of::<Request>() / 8;
pub(super) const PAYLOAD_WORDS: usize = LANES * REQUEST_WORDS;

pub(super) struct Packet<'a> {
    pub service: u32,
    pub active_lanes: u64,
    pub payload: &'a [AtomicU64],
    /// The wave waits until `awaited_bit` of this word flips.
    pub awaited: &'a AtomicU64,
    pub awaited_bit: u64,
}

impl Packet<'_> {
    /// Each active lane, lowest first, with a copy of its words.
    pub fn requests(&self) -> impl Iterator<Item = (usize, Request)> {
        (0..LANES).filter(|lane| self.active_lanes >> lane & 1 == 1).map(|lane| {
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
        self.awaited.fetch_xor(self.awaited_bit, Release);
    }
}
