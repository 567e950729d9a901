//! The buffer of the phases protocol: control words, the device's phases, the host's, a header for
//! each packet, then a payload for each.
//!
//! A wave claims a packet in a bitmap that the host never reads, fills it and flips its own phase.
//! The host answers, and flips its phase to match.

use alloc::vec::Vec;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::buffer::{CONTROL_WORDS, address};
use super::packet::{PAYLOAD_WORDS, Packet};

const DEVICE_PHASES: usize = 0;
const HOST_PHASES: usize = 1;
const CLAIMS: usize = 2;
const HEADERS: usize = 3;
const PAYLOADS: usize = 4;
const DOORBELL: usize = 5;
pub(super) const PACKET_COUNT: usize = 6;

const ACTIVE_LANES: usize = 0;
/// In the low half.
const SERVICE: usize = 1;
const HEADER_WORDS: usize = 2;

/// A phase is 32 bits, of which the lowest flips.
pub(super) const PER_WORD: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Phases<'a> {
    device: &'a [AtomicU64],
    host: &'a [AtomicU64],
    headers: &'a [AtomicU64],
    payloads: &'a [AtomicU64],
}

impl<'a> Phases<'a> {
    /// `packets` is a multiple of [`PER_WORD`].
    pub fn lay_out(words: &'a [AtomicU64], packets: usize, doorbell: u64, claims: u64) -> Self {
        let (control, rest) = words.split_at(CONTROL_WORDS);
        let (device, rest) = rest.split_at(packets / PER_WORD);
        let (host, rest) = rest.split_at(packets / PER_WORD);
        let (headers, payloads) = rest.split_at(packets * HEADER_WORDS);
        device.iter().chain(host).for_each(|word| word.store(0, Relaxed));
        control[DEVICE_PHASES].store(address(device), Relaxed);
        control[HOST_PHASES].store(address(host), Relaxed);
        control[CLAIMS].store(claims, Relaxed);
        control[HEADERS].store(address(headers), Relaxed);
        control[PAYLOADS].store(address(payloads), Relaxed);
        control[DOORBELL].store(doorbell, Relaxed);
        control[PACKET_COUNT].store(packets as u64, Release);
        Self { device, host, headers, payloads }
    }

    /// The packets whose phases differ. Nothing tells which came first.
    pub fn ready(self) -> Vec<Packet<'a>> {
        let mut ready = Vec::new();
        for (word, (device, host)) in self.device.iter().zip(self.host).enumerate() {
            let differing = device.load(Acquire) ^ host.load(Relaxed);
            for half in (0..PER_WORD).filter(|half| differing >> (32 * half) & 1 == 1) {
                let index = word * PER_WORD + half;
                let header = &self.headers[index * HEADER_WORDS..];
                ready.push(Packet {
                    service: header[SERVICE].load(Relaxed) as u32,
                    active_lanes: header[ACTIVE_LANES].load(Relaxed),
                    payload: &self.payloads[index * PAYLOAD_WORDS..][..PAYLOAD_WORDS],
                    awaited: host,
                    awaited_bit: 1 << (32 * half),
                });
            }
        }
        ready
    }
}
