//! What a confirmation found, as much of it as travels in a link.

use alloc::{string::String, vec::Vec};

use crate::{Part, What};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Verdict {
    /// The device was not asked, or the field has no bytes.
    Unchecked,
    Confirmed,
    Failed,
}

/// Anyone can write a link, so a reader shows this as the sender's word.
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
    /// One for each of [`Layout::args`](crate::Layout::args).
    pub fields: Vec<Verdict>,
}

impl Report {
    pub fn new(device: String, runtime: String, confirmed: bool, fields: Vec<Verdict>) -> Self {
        Self { device, runtime, confirmed, fields }
    }

    pub fn of_part(&self, part: &Part) -> Verdict {
        match part.what {
            What::Arg(index) => self.fields.get(index).copied().unwrap_or(Verdict::Unchecked),
            What::Gap(_) => Verdict::Unchecked,
        }
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.fields.iter().filter(|&&own| own == verdict).count()
    }
}
