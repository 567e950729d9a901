//! The shared buffer. The same memory can be laid out for either protocol.

use alloc::vec::Vec;
use core::sync::atomic::AtomicU64;

use super::Violation;
use super::packet::{PAYLOAD_WORDS, Packet};
use super::phases::{self, Phases};
use super::stacks::{self, Stacks};

/// Seven at most are used. The last keeps what follows off their cache line.
pub(super) const CONTROL_WORDS: usize = 8;
pub(super) const FEWEST_PACKETS: usize = 2;
/// The other protocol has a shorter header, and two phases that make up for it.
const PACKET_WORDS: usize = stacks::HEADER_WORDS + PAYLOAD_WORDS;

/// Memory that the host and the device see at the same address.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    layout: Layout<'a>,
    pub(super) packets: usize,
}

#[derive(Clone, Copy)]
enum Layout<'a> {
    Stacks(Stacks<'a>),
    Phases(Phases<'a>),
}

impl<'a> Buffer<'a> {
    /// The words for a device that holds this many waves. Each needs a packet of its own, since
    /// device code never checks that the free stack has one.
    pub fn words_for(waves: usize) -> usize {
        CONTROL_WORDS + waves.max(FEWEST_PACKETS) * PACKET_WORDS
    }

    /// The bytes of claims that go with so many words: a bit for each packet, in whole dwords.
    pub fn claims_size(words: usize) -> usize {
        4 * packets_in(words).div_ceil(32)
    }

    /// Lays out `words` for [stacks](super::Protocol::Stacks), with every packet free. `doorbell`
    /// is the handle of an HSA signal. A wave that expects phases never gets a packet, and keeps
    /// changing the first dword at that address, which no other wave does.
    ///
    /// # Panics
    /// If there are fewer words than [`Self::words_for`] ever gives.
    pub fn new(words: &'a [AtomicU64], doorbell: u64) -> Self {
        let stacks = Stacks { words, packets: packets_in(words.len()) };
        stacks.lay_out(doorbell);
        Self { layout: Layout::Stacks(stacks), packets: stacks.packets }
    }

    /// As [`new`](Self::new), for [phases](super::Protocol::Phases). `claims` is the address of
    /// [`claims_size`](Self::claims_size) zeros in the device's own memory.
    ///
    /// Waves skip the doorbell if it has just rung, so the host must also look unbidden.
    pub fn with_phases(words: &'a [AtomicU64], doorbell: u64, claims: u64) -> Self {
        // A wave that finds no packet waits for one, so an odd one out can be spared.
        let packets = packets_in(words.len()) / phases::PER_WORD * phases::PER_WORD;
        Self { layout: Layout::Phases(Phases::lay_out(words, packets, doorbell, claims)), packets }
    }

    /// The waiting packets. Each must be released before this is asked again.
    pub(super) fn take_ready(self) -> Result<Vec<Packet<'a>>, Violation> {
        match self.layout {
            Layout::Stacks(stacks) => stacks.take_ready(),
            Layout::Phases(phases) => Ok(phases.ready()),
        }
    }
}

fn packets_in(words: usize) -> usize {
    assert!(words >= Buffer::words_for(0), "a hostcall buffer has at least two packets");
    (words - CONTROL_WORDS) / PACKET_WORDS
}

pub(super) fn address(words: &[AtomicU64]) -> u64 {
    words.as_ptr().addr() as u64
}
