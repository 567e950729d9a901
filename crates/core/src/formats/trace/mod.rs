//! The file that `kernarg trace` writes. `docs/formats.md` has the format.

mod index;
mod kept;
mod records;

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use crate::analysis::check::Finding;
use crate::analysis::decode::{Capture, Decoded, decode};
pub use crate::binary::elf::variables::{Variable, variables};
use crate::model::{Foreign, Kernel};
pub use index::{Group, Row, Trace, TracedKernel};
pub use kept::{Kept, KeptMemory};
pub use records::{LaunchRecord, Record, Records};

/// What a trace starts with. Its version follows, as two bytes.
pub const MAGIC: &[u8] = Foreign::TRACE_MAGIC;
/// With the version that is written.
pub const HEADER: &[u8] = b"KERNARG-TRACE\n\x01\0";

/// One launch, with its findings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Launch {
    /// Its place among all launches of the run, from 1.
    pub number: u64,
    /// An index into [`Trace::kernels`]. `None` if its code was not seen.
    pub kernel: Option<usize>,
    /// Of the process that sent it.
    pub pid: u32,
    /// In work-items.
    pub grid: [u32; 3],
    /// In work-items.
    pub group: [u32; 3],
    /// Of the grid. 0 if no device would take the packet.
    pub dimensions: u16,
    /// Bytes for each workgroup, the kernel's fixed ones included.
    pub lds: u32,
    /// Bytes for each work-item.
    pub scratch: u32,
    /// The segment, as far as it could be read.
    pub capture: Capture,
    /// The offset of each sound pointer, and its allocation.
    pub allocations: Vec<(u32, Range<u64>)>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// Lines that give the host's call stacks.
    pub stacks: Vec<String>,
}

impl Launch {
    fn new(record: LaunchRecord) -> Self {
        let LaunchRecord { number, kernel, pid, packet, segment, allocations, .. } = record;
        let mut capture = Capture::new();
        capture.put(0, segment);
        Self {
            number,
            kernel,
            pid,
            grid: packet.grid(),
            group: packet.group(),
            dimensions: packet.geometry().map_or(0, |it| it.dimensions()),
            lds: packet.lds(),
            scratch: packet.scratch(),
            capture,
            allocations,
            findings: Vec::new(),
            stacks: Vec::new(),
        }
    }

    /// Its values by its kernel's layout, with the findings that were recorded.
    pub fn decoded(&self, kernel: &Kernel) -> Decoded {
        Decoded { findings: self.findings.clone(), ..decode(kernel, &self.capture, None) }
    }

    /// For each sound pointer: its offset in the segment, its allocation, and its offset in that.
    pub fn pointers(&self) -> impl Iterator<Item = (u32, &Range<u64>, u64)> {
        self.allocations.iter().filter_map(|(offset, allocation)| {
            let value = u64::from_le_bytes(
                self.capture.get(*offset..offset.checked_add(8)?)?.try_into().ok()?,
            );
            Some((*offset, allocation, value.checked_sub(allocation.start)?))
        })
    }
}
