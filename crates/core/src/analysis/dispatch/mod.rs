//! What is wrong with a launch, from its bytes, the allocations around it and how it ended.
//!
//! Nothing here knows where those came from. A HIP log, a trace and `kernarg run` all ask.

mod blame;
mod failure;
mod memory;
mod packet;
mod pointers;
mod segment;
mod standing;

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use crate::analysis::check::Finding;
use crate::analysis::decode::Capture;
use crate::model::Kernel;
pub use failure::{Failure, FailureKind};
pub use memory::{Clock, Memory, Page};
pub use packet::Packet;
use standing::Standing;
pub use standing::is_mark;

/// One launch, as far as it was seen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dispatch<'a> {
    /// What was launched.
    pub kernel: &'a Kernel,
    /// The bytes of its segment that are known.
    pub capture: &'a Capture,
    /// The allocations of its process, before and after it.
    pub memory: &'a Memory,
    /// When it was sent, by the clock of `memory`.
    pub time: usize,
    /// The pointers that the runtime looked up itself, by rising offset, with what it found.
    pub lookups: Vec<(u32, Option<Range<u64>>)>,
    /// The GPU that it went to, as `memory` knows it.
    pub device: u64,
    /// Where its segment lies.
    pub segment: Option<u64>,
}

/// All that can be said of a launch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The failures, then what is wrong with each pointer.
    pub findings: Vec<Finding>,
    /// The offset of each sound pointer, and its allocation.
    pub allocations: Vec<(u32, Range<u64>)>,
    /// The offset of each freed pointer, and when it was freed.
    pub frees: Vec<(u32, usize)>,
}

/// Whether a runtime launches it for itself: to copy, to fill, or to run constructors.
pub fn is_runtimes_kernel(name: &str) -> bool {
    name.starts_with("__amd_rocclr_") || name.starts_with("amdgcn.device.")
}

impl<'a> Dispatch<'a> {
    /// One that comes after all that `memory` has.
    pub fn new(kernel: &'a Kernel, capture: &'a Capture, memory: &'a Memory) -> Self {
        Self {
            kernel,
            capture,
            memory,
            time: usize::MAX,
            lookups: Vec::new(),
            device: 0,
            segment: None,
        }
    }

    /// What explains a fault at `address`, a phrase each. It always says something.
    pub fn suspects(&self, address: u64) -> Vec<String> {
        blame::blame(self, &mut pointers::find(self), address).phrases
    }

    /// How well it explains a fault at `address`, beside other launches. 0 is not at all.
    pub fn weight_for(&self, address: u64) -> u8 {
        blame::blame(self, &mut pointers::find(self), address).weight
    }

    /// In the light of the failures that followed.
    pub fn diagnose(&self, failures: &[Failure]) -> Diagnosis {
        let mut pointers = pointers::find(self);
        let findings =
            failures.iter().map(|failure| failure.explained(self, &mut pointers)).collect();
        let mut diagnosis = Diagnosis { findings, ..Diagnosis::default() };
        for pointer in pointers {
            diagnosis.findings.extend(pointer.finding(self));
            match pointer.standing {
                Some(Standing::Live(range)) => {
                    diagnosis.allocations.push((pointer.bytes.start, range))
                }
                Some(Standing::Freed(it)) => {
                    diagnosis.frees.extend(it.freed.map(|time| (pointer.bytes.start, time)))
                }
                _ => {}
            }
        }
        diagnosis
    }
}
