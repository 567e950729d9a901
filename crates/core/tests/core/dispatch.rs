//! What no emulated device has: a second GPU, XNACK, and the extended packet.

use kernarg_core::abi::ValueKind;
use kernarg_core::check::Code;
use kernarg_core::decode::Capture;
use kernarg_core::dispatch::{Dispatch, Memory, Packet, Page};
use kernarg_core::{Arg, Kernel};

const BUFFER: u64 = 0x7f10_0000_0000;

fn codes(memory: &Memory, device: u64, pointer: u64) -> Vec<Code> {
    let (mut kernel, mut capture) = (Kernel::default(), Capture::new());
    kernel.layout.args = vec![Arg::new(0, 8, ValueKind::GlobalBuffer)];
    capture.put(0, &pointer.to_le_bytes());
    let mut dispatch = Dispatch::new(&kernel, &capture, memory);
    dispatch.device = device;
    dispatch.diagnose(&[]).findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn another_gpus_memory_needs_access() {
    let mut memory = Memory::default();
    memory.allocate(BUFFER..BUFFER + 4096, 1);
    memory.restrict(BUFFER, 1, true);
    assert_eq!(
        [1, 2].map(|device| codes(&memory, device, BUFFER + 8)),
        [vec![], vec![Code::ForeignPointer]]
    );
    memory.share(BUFFER, 2);
    assert_eq!(codes(&memory, 2, BUFFER + 8), []);
}

#[test]
fn xnack_reaches_the_hosts_memory() {
    let mut memory = Memory::default();
    memory.pages.insert(BUFFER / 4096, Page::Host);
    assert_eq!(codes(&memory, 1, BUFFER), [Code::HostPointer]);
    memory.reaches_host = true;
    assert_eq!(codes(&memory, 1, BUFFER), []);
}

#[test]
fn a_mark_is_no_half_of_a_pointer() {
    let mut memory = Memory::default();
    memory.allocate(BUFFER - (1 << 20)..BUFFER + (1 << 20), 1);
    for mark in [1, u64::MAX] {
        assert_eq!(codes(&memory, 1, mark), [Code::StrayPointer]);
    }
    assert_eq!(codes(&memory, 1, 1 << 19), [Code::TruncatedPointer]);
}

/// The offsets are those of `hsa_amd_ext_kernel_dispatch_packet_t`.
#[test]
fn an_extended_packet_counts_clusters() {
    let mut packet = [0; 64];
    packet[..24].copy_from_slice(&[
        0, 0x15, 3, 2, 64, 0, 2, 0, 1, 0, 0, 0, 7, 0, 0, 0, 3, 0, 1, 0, 2, 1, 1, 0,
    ]);
    let geometry = Packet(packet).geometry().unwrap();
    assert_eq!(
        (geometry.grid(), geometry.group(), geometry.dimensions()),
        ([896, 6, 1], [64, 2, 1], 2)
    );
}
