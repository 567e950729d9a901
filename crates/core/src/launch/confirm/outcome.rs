//! The results of a confirmation's checks.

use alloc::string::String;
use alloc::{vec, vec::Vec};

use crate::model::{Layout, Part, PartKind};

/// What a check is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic {
    /// The sizes that the loader reports.
    Sizes,
    /// The bytes of the segment, as the device reads them.
    Bytes,
    /// The preloaded SGPRs.
    Preload,
    /// A call through the hostcall pointer.
    Hostcall,
    /// The bytes that the kernel's own code loads.
    Loads,
}

impl Topic {
    /// As reports and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sizes => "sizes",
            Self::Bytes => "bytes",
            Self::Preload => "preload",
            Self::Hostcall => "hostcall",
            Self::Loads => "loads",
        }
    }
}

/// How one check came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    /// All is as the layout says.
    Passed,
    /// Something differs, or the kernel is refused.
    Failed,
    /// There was nothing to check, or no way to.
    Skipped,
}

impl Status {
    /// As reports and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        }
    }
}

/// One check of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// What was checked.
    pub topic: Topic,
    /// How it came out.
    pub status: Status,
    /// What was seen, in a sentence.
    pub message: String,
    /// The bytes that arrived wrong.
    pub mismatches: Vec<Mismatch>,
}

/// Adjacent bytes of one field or gap that did not arrive as they were sent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// An index into [`Layout::parts`].
    pub part: usize,
    /// Of the first of them, in the segment.
    pub offset: u32,
    /// What was packed.
    pub sent: Vec<u8>,
    /// What the device read.
    pub found: Vec<u8>,
    /// The register that they were found in, if not in memory.
    pub sgpr: Option<u32>,
}

impl Check {
    pub(crate) fn new(topic: Topic, status: Status, message: impl Into<String>) -> Self {
        Self { topic, status, message: message.into(), mismatches: Vec::new() }
    }
}

/// All the checks of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Confirmation {
    /// One for each topic.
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
            if let PartKind::Arg(index) = parts[mismatch.part].kind {
                fields[index] = Verdict::Failed;
            }
        }
        Self { checks, fields }
    }

    /// Whether no check failed.
    pub fn is_confirmed(&self) -> bool {
        self.checks.iter().all(|check| check.status != Status::Failed)
    }

    /// How the check of `topic` came out.
    pub fn status(&self, topic: Topic) -> Option<Status> {
        self.checks.iter().find(|check| check.topic == topic).map(|check| check.status)
    }

    /// The part of it that a link carries.
    pub fn report(&self, device: String, runtime: String) -> Report {
        let loads = self.status(Topic::Loads);
        Report { loads, ..Report::new(device, runtime, self.is_confirmed(), self.fields.clone()) }
    }
}

/// What a device made of one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Verdict {
    /// The device was not asked, or the field has no bytes.
    Unchecked,
    /// Its bytes arrived as they were sent.
    Confirmed,
    /// They did not.
    Failed,
}

/// The part of a [`Confirmation`] that a link carries. Anyone can write a link, so a reader shows
/// this as the sender's word.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// The product name that the runtime reports.
    pub device: String,
    /// The runtime and its version, such as `HSA runtime 1.14`.
    pub runtime: String,
    /// Whether no check failed. One can fail outside every field, as in padding.
    pub confirmed: bool,
    /// One for each of [`Layout::args`](crate::model::Layout::args).
    pub fields: Vec<Verdict>,
    /// How the check of the code's loads came out. `None` if the sender made no such check.
    pub loads: Option<Status>,
}

impl Report {
    /// From its parts, with no check of the loads.
    pub fn new(device: String, runtime: String, confirmed: bool, fields: Vec<Verdict>) -> Self {
        Self { device, runtime, confirmed, fields, loads: None }
    }

    /// A gap is always unchecked.
    pub fn of_part(&self, part: &Part) -> Verdict {
        match part.kind {
            PartKind::Arg(index) => self.fields.get(index).copied().unwrap_or(Verdict::Unchecked),
            PartKind::Gap(_) => Verdict::Unchecked,
        }
    }

    /// How many fields have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.fields.iter().filter(|&&own| own == verdict).count()
    }
}
