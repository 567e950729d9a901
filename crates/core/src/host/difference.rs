//! One way in which host code and a kernel disagree, in words.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use super::item::{self, Item};
use crate::check::{Code, Finding, span};

pub struct Difference {
    /// What either side has there.
    pub bytes: Range<u32>,
    /// Sentences: what differs, why, and what that does at launch.
    account: String,
    remedy: &'static str,
}

const WRONG_BYTES: &str = "The kernel will read the wrong bytes.";

impl Difference {
    /// The two stand for the same thing, but not on the same bytes.
    pub fn of_pair(host: &Item, kernel: &Item) -> Self {
        let (own, theirs) = (&host.bytes, &kernel.bytes);
        let (why, remedy) = match (own.start == theirs.start, own.len() == theirs.len()) {
            (true, _) => ("sizes", "Give it a type of the same size on both sides."),
            (_, true) => ("offsets", "Give both sides the same order, alignment and packing."),
            _ => ("offsets and sizes", "Give it the same type and alignment on both sides."),
        };
        let account = format!(
            "The host puts {} at {}, but the kernel reads {} from {}: the {why} differ. \
             {}{WRONG_BYTES}",
            called(host),
            span(own),
            called(kernel),
            span(theirs),
            known_cause(host, kernel),
        );
        Self { bytes: own.start.min(theirs.start)..own.end.max(theirs.end), account, remedy }
    }

    /// The host leaves `bytes` of the kernel's argument unset.
    pub fn missing(kernel: &Item, bytes: Range<u32>) -> Self {
        let place =
            if bytes == kernel.bytes { "there".into() } else { format!("at {}", span(&bytes)) };
        let account = format!(
            "The kernel expects {} at {}, but the host puts nothing {place}, \
             so it gets whatever the memory held.",
            called(kernel),
            span(&kernel.bytes),
        );
        let remedy = "Add it to the host code, with the kernel's size and alignment.";
        Self { bytes: kernel.bytes.clone(), account, remedy }
    }

    pub fn extra(host: &Item) -> Self {
        let account = format!(
            "The host puts {} at {}, but the kernel has no argument there, and will not get it.",
            called(host),
            span(&host.bytes),
        );
        let remedy = "Remove it, or check that this is the build that the host code is meant for.";
        Self { bytes: host.bytes.clone(), account, remedy }
    }

    /// The first member that two structs on the same bytes both name, and place differently.
    pub fn inside(host: &Item, kernel: &Item) -> Option<Self> {
        let (own, theirs) = (host.leaves(&host.name), kernel.leaves(&host.name));
        let pairs = item::namesakes(&own, &theirs).into_iter();
        let differing = pairs.filter(|(own, theirs)| own.bytes != theirs.bytes);
        earliest(differing.map(|(own, theirs)| Self::of_pair(own, theirs)).collect())
    }

    pub fn adding(mut self, sentence: &str) -> Self {
        self.account = format!("{} {sentence}", self.account);
        self
    }

    pub fn finding(self) -> Finding {
        let title = format!("Host and kernel disagree from byte {}", self.bytes.start);
        let message = format!("{} {}", self.account, self.remedy);
        Finding::new(Code::HostMismatch, Some(self.bytes), title, message)
    }
}

/// Of those that start on the same byte, the first.
pub fn earliest(differences: Vec<Difference>) -> Option<Difference> {
    differences.into_iter().min_by_key(|difference| difference.bytes.start)
}

fn called(Item { name, type_name, .. }: &Item) -> String {
    if type_name.is_empty() { name.clone() } else { format!("{name} ({type_name})") }
}

fn known_cause(host: &Item, kernel: &Item) -> &'static str {
    let types = || host.members.iter().map(|it| it.type_name.as_str()).chain([host.type_name]);
    let is_wide = |name: &str| ["int128", "i128", "u128"].iter().any(|it| name.contains(it));
    let sizes = [host.bytes.len(), kernel.bytes.len()];
    if types().any(is_wide) && !(kernel.bytes.start | kernel.bytes.end).is_multiple_of(16) {
        "x86-64 aligns a 128-bit integer to 16 bytes, where LLVM IR for AMDGPU may align it to 8. "
    } else if host.type_name.ends_with('3')
        && [[3, 4], [4, 3]].iter().any(|[a, b]| sizes[0] * a == sizes[1] * b)
    {
        "A vector of three takes the room of three elements in HIP, and of four in OpenCL. "
    } else {
        ""
    }
}
