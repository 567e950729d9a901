//! The results of a confirmation's checks.

use alloc::{string::String, vec, vec::Vec};

use super::{Report, Verdict};
use crate::{Layout, What};

/// What a check is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic {
    Sizes,
    Bytes,
    Preload,
    Hostcall,
}

impl Topic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sizes => "sizes",
            Self::Bytes => "bytes",
            Self::Preload => "preload",
            Self::Hostcall => "hostcall",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    /// There was nothing to check, or no way to.
    Skipped,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    pub topic: Topic,
    pub status: Status,
    pub message: String,
    pub mismatches: Vec<Mismatch>,
}

/// Adjacent bytes of one field or gap that did not arrive as they were sent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// An index into [`Layout::parts`].
    pub part: usize,
    pub offset: u32,
    pub sent: Vec<u8>,
    pub found: Vec<u8>,
    /// The register that they were found in, if not in memory.
    pub sgpr: Option<u32>,
}

impl Check {
    pub(super) fn new(topic: Topic, status: Status, message: impl Into<String>) -> Self {
        Self { topic, status, message: message.into(), mismatches: Vec::new() }
    }
}

/// All the checks of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Confirmation {
    pub checks: Vec<Check>,
    /// One for each of [`Layout::args`].
    pub fields: Vec<Verdict>,
}

impl Confirmation {
    /// For a kernel that no probe can stand in for.
    pub(super) fn unprobed(layout: &Layout, checks: Vec<Check>) -> Self {
        Self { checks, fields: vec![Verdict::Unchecked; layout.args.len()] }
    }

    /// For a kernel whose whole segment the device has read.
    pub(super) fn probed(layout: &Layout, checks: Vec<Check>) -> Self {
        let read = |size| if size == 0 { Verdict::Unchecked } else { Verdict::Confirmed };
        let mut fields: Vec<_> = layout.args.iter().map(|arg| read(arg.size)).collect();
        let parts = layout.parts();
        for mismatch in checks.iter().flat_map(|check| &check.mismatches) {
            if let What::Arg(index) = parts[mismatch.part].what {
                fields[index] = Verdict::Failed;
            }
        }
        Self { checks, fields }
    }

    pub fn is_confirmed(&self) -> bool {
        self.checks.iter().all(|check| check.status != Status::Failed)
    }

    pub fn report(&self, device: String, runtime: String) -> Report {
        Report::new(device, runtime, self.is_confirmed(), self.fields.clone())
    }
}
