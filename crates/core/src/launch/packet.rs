//! The AQL kernel dispatch packet, `hsa_kernel_dispatch_packet_t`.

use super::{Geometry, Packed};

/// The bytes in an AQL packet.
pub const PACKET_SIZE: usize = 64;

const KERNEL_DISPATCH: u16 = 2;
const BARRIER: u16 = 1 << 8;
const SYSTEM_SCOPE: u16 = 2;
/// Waits for earlier packets, sees the host's writes, and shows its own to the host.
const HEADER: u16 = KERNEL_DISPATCH | BARRIER | SYSTEM_SCOPE << 9 | SYSTEM_SCOPE << 11;

/// The packet for one dispatch. Its first four bytes hand it over, so store them last, as one word.
pub fn packet(
    geometry: &Geometry,
    packed: &Packed,
    kernel_object: u64,
    kernarg_address: u64,
    completion_signal: u64,
) -> [u8; PACKET_SIZE] {
    let mut bytes = [0; PACKET_SIZE];
    let mut put =
        |offset: usize, value: &[u8]| bytes[offset..][..value.len()].copy_from_slice(value);
    put(0, &HEADER.to_le_bytes());
    put(2, &geometry.dimensions().to_le_bytes());
    put(4, geometry.group().map(u16::to_le_bytes).as_flattened());
    put(12, geometry.grid().map(u32::to_le_bytes).as_flattened());
    put(24, &packed.private_segment_size.to_le_bytes());
    put(28, &packed.group_segment_size.to_le_bytes());
    put(32, &kernel_object.to_le_bytes());
    put(40, &kernarg_address.to_le_bytes());
    put(56, &completion_signal.to_le_bytes());
    bytes
}
