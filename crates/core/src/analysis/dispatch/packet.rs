//! A dispatch packet: HSA's own, or AMD's extended one, which counts clusters.

use core::array;

use crate::launch::{Geometry, PACKET_SIZE};
use crate::model::le;

/// A dispatch packet's bytes, as they stand in a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packet(pub [u8; PACKET_SIZE]);

impl Packet {
    fn number(&self, offset: usize, size: usize) -> u64 {
        le(&self.0, offset, size)
    }

    fn is_extended(&self) -> bool {
        self.0[0] == 0
    }

    /// In work-items.
    pub fn group(&self) -> [u32; 3] {
        array::from_fn(|axis| self.number(4 + 2 * axis, 2) as u32)
    }

    /// In work-items.
    pub fn grid(&self) -> [u32; 3] {
        let extent = |axis: usize| match self.is_extended() {
            true => {
                let clusters = [self.number(12, 4), self.number(16, 2), self.number(18, 2)][axis];
                clusters * self.number(20 + axis, 1).max(1) * u64::from(self.group()[axis])
            }
            false => self.number(12 + 4 * axis, 4),
        };
        array::from_fn(|axis| extent(axis).try_into().unwrap_or(u32::MAX))
    }

    /// `None` if no device would take it.
    pub fn geometry(&self) -> Option<Geometry> {
        let dimensions = usize::from(self.0[2 + usize::from(self.is_extended())] & 3);
        Geometry::new(&self.grid()[..dimensions], &self.group()[..dimensions]).ok()
    }

    /// Bytes of scratch for each work-item.
    pub fn scratch(&self) -> u32 {
        self.number(24, 4) as u32
    }

    /// Bytes of LDS for each workgroup.
    pub fn lds(&self) -> u32 {
        self.number(28, 4) as u32
    }

    /// The address of the kernel's descriptor.
    pub fn kernel_object(&self) -> u64 {
        self.number(32, 8)
    }

    /// The address of the segment.
    pub fn segment(&self) -> u64 {
        self.number(40, 8)
    }

    /// Whether the two launch one kernel in one shape.
    pub fn is_like(&self, other: &Self) -> bool {
        self.0[2..40] == other.0[2..40]
    }
}
