//! How a launch ended, if not well.

use alloc::{format, string::String, vec::Vec};

use super::pointers::Pointer;
use super::standing::Standing;
use super::{Dispatch, blame};
use crate::analysis::check::{self, Code, Finding};

/// A failure that may be a launch's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// What happened.
    pub kind: FailureKind,
    /// Who says so, as the start of a sentence: `Line 7`.
    pub witness: String,
    /// How sure it is that this launch is the cause, in sentences.
    pub doubt: String,
}

/// What happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum FailureKind {
    /// A memory fault. The driver may have rounded its address down to the page, or given none.
    Fault(Option<u64>),
    /// An access past the largest legal address.
    Aperture,
    /// The kernel executed a trap.
    Trap,
    /// The queue or the device gave up, for this reason.
    Aborted(String),
    /// The runtime did not send the launch, for want of PCIe atomics.
    NoAtomics,
    /// The runtime did not send the launch, for this reason.
    Refused(String),
}

impl FailureKind {
    /// For the `hsa_status_t` that a queue's callback gets.
    pub fn of_queue_status(status: u32) -> Self {
        match status {
            41 => Self::Aperture,
            43 => Self::Fault(None),
            0x1016 => Self::Trap,
            42 => Self::Aborted("an illegal instruction".into()),
            0x1008 => Self::Aborted("out of resources".into()),
            _ => Self::Aborted(format!("HSA status {status:#x}")),
        }
    }

    /// Whether the launch never reached the device.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::NoAtomics | Self::Refused(_))
    }

    /// What is reported, as a noun.
    pub fn words(&self) -> String {
        match self {
            Self::Fault(Some(address)) => format!("a fault at {address:#x}"),
            Self::Fault(None) => "a memory fault, with no address".into(),
            Self::Aperture => "that the queue aborted with an aperture violation".into(),
            Self::Trap => "that the queue aborted with a trap".into(),
            Self::Aborted(reason) => format!("that work on the device was aborted ({reason})"),
            Self::NoAtomics => "a launch refused for want of PCIe atomics".into(),
            Self::Refused(reason) => format!("a refused launch ({reason})"),
        }
    }
}

impl Failure {
    /// With no doubt.
    pub fn new(kind: FailureKind, witness: String) -> Self {
        Self { kind, witness, doubt: String::new() }
    }

    /// What can be said of it without its launch.
    pub fn finding(&self, cause: &str) -> Finding {
        let (code, title) = match self.kind {
            FailureKind::Fault(_) | FailureKind::Aperture => {
                (Code::MemoryFault, "The device faulted")
            }
            FailureKind::Trap => (Code::LaunchFailed, "A kernel trapped"),
            FailureKind::Aborted(_) => (Code::LaunchFailed, "The queue aborted"),
            FailureKind::NoAtomics | FailureKind::Refused(_) => {
                (Code::LaunchFailed, "The runtime refused a launch")
            }
        };
        let report = format!("{} reports {}.", self.witness, self.kind.words());
        let sentences: Vec<_> =
            [&report, cause, &self.doubt].into_iter().filter(|it| !it.is_empty()).collect();
        Finding::new(code, None, title, sentences.join(" "))
    }

    pub(super) fn explained(&self, dispatch: &Dispatch, pointers: &mut [Pointer]) -> Finding {
        let in_launch = |phrases: Vec<String>| format!("In this launch, {}.", phrases.join("; "));
        let (cause, bytes) = match self.kind {
            FailureKind::Fault(Some(address)) => {
                let blame = blame::blame(dispatch, pointers, address);
                (in_launch(blame.phrases), blame.bytes)
            }
            FailureKind::Fault(None) | FailureKind::Aperture => {
                let flaw = |pointer: &Pointer| match pointer.standing.as_ref()? {
                    Standing::Live(_) => None,
                    Standing::Null if self.kind == FailureKind::Aperture => None,
                    _ if pointer.finding(dispatch).is_none() => None,
                    standing => Some((format!("{} {}", pointer.name, standing.predicate(dispatch.memory.clock)), pointer.bytes.clone())),
                };
                let (flaws, mut bytes): (Vec<_>, Vec<_>) = pointers.iter().filter_map(flaw).unzip();
                let none = "No argument explains it: look for a wild index, or a bad pointer in memory.";
                (if flaws.is_empty() { none.into() } else { in_launch(flaws) }, bytes.pop().filter(|_| bytes.is_empty()))
            }
            FailureKind::Trap => ("A failed assert, abort() or a trap instruction does that.".into(), None),
            FailureKind::NoAtomics => match check::needs_hostcall(&dispatch.kernel.layout) {
                Some(note) => (note.message, note.bytes),
                None => ("HIP demands them of a kernel that declares hidden_hostcall_buffer. This build does not, \
                    so the program ran another."
                    .into(), None),
            },
            FailureKind::Aborted(_) | FailureKind::Refused(_) => (String::new(), None),
        };
        Finding { bytes, ..self.finding(&cause) }
    }
}
