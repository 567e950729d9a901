//! One way in which host code and a kernel disagree, in words.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use super::item::Item;
use super::names;
use crate::analysis::check::{Code, Finding, span};

pub struct Difference {
    /// What either side has there.
    pub bytes: Range<u32>,
    /// The kernel's field that gets the wrong bytes.
    pub field: Range<u32>,
    /// The host's member that the account names.
    pub member: Option<Range<u32>>,
    /// Sentences: what differs, and why.
    account: String,
    /// What that does at launch, and what to change.
    remedy: String,
}

const WRONG_BYTES: &str = "The kernel will read the wrong bytes.";

impl Difference {
    fn new(
        host: Option<&Item>,
        field: &Range<u32>,
        account: String,
        remedy: impl Into<String>,
    ) -> Self {
        let member = host.map(|host| host.bytes.clone());
        let own = member.as_ref().unwrap_or(field);
        Self {
            bytes: own.start.min(field.start)..own.end.max(field.end),
            field: field.clone(),
            member,
            account,
            remedy: remedy.into(),
        }
    }

    /// The two stand for the same thing, but not on the same bytes.
    pub fn of_pair(host: &Item, kernel: &Item) -> Self {
        let (own, theirs) = (&host.bytes, &kernel.bytes);
        let (why, remedy) = match (own.start == theirs.start, own.len() == theirs.len()) {
            (true, _) => ("sizes", "Give it a type of the same size on both sides."),
            (_, true) => ("offsets", "Give both sides the same order, alignment and packing."),
            _ => ("offsets and sizes", "Give it the same type and alignment on both sides."),
        };
        let account = format!(
            "The host puts {} at {}, but the kernel reads {} from {}: the {why} differ.{}",
            host.called(),
            span(own),
            kernel.called(),
            span(theirs),
            known_cause(host, kernel)
        );
        Self::new(Some(host), theirs, account, format!("{WRONG_BYTES} {remedy}"))
    }

    /// Two bit-fields of one name, and where each lies.
    pub fn of_bits([host, kernel]: [&Item; 2], [own, theirs]: [String; 2]) -> Self {
        let account = format!(
            "The host puts {} in {own}, but the kernel reads {} in {theirs}.",
            host.name, kernel.name
        );
        let remedy =
            "The kernel will read the wrong bits. Give both sides the same widths and order.";
        Self::new(Some(host), &kernel.bytes, account, remedy)
    }

    /// The two share bytes, and read them in different ways.
    pub fn of_meaning(host: &Item, kernel: &Item) -> Self {
        let is_pointer =
            kernel.kind.role() == crate::model::abi::Role::Pointer && kernel.type_name.is_empty();
        let theirs =
            if is_pointer { format!("the pointer {}", kernel.name) } else { kernel.called() };
        let account = format!(
            "The host puts {} at {}, but the kernel reads {theirs} from {}: the types differ.",
            host.called(),
            span(&host.bytes),
            span(&kernel.bytes)
        );
        Self::new(
            Some(host),
            &kernel.bytes,
            account,
            "The kernel will take its bits for another value. Give both sides the same types, in the same order.",
        )
    }

    /// The host's member lies in the gap before the kernel's argument.
    pub fn shifted(host: &Item, kernel: &Item) -> Self {
        let account = format!(
            "The host puts {} at {}, where the kernel has no argument. The kernel reads {} from {}.",
            host.called(),
            span(&host.bytes),
            kernel.called(),
            span(&kernel.bytes)
        );
        let by = kernel.bytes.start - host.bytes.start;
        Self::new(
            Some(host),
            &kernel.bytes,
            account,
            format!(
                "Insert {by} bytes of padding before {} or, if it is not that argument, remove it.",
                host.name
            ),
        )
    }

    /// The host leaves `bytes` of the kernel's argument unset, or has only `filler` there.
    pub fn missing(kernel: &Item, bytes: Range<u32>, filler: Option<&Item>) -> Self {
        let place =
            if bytes == kernel.bytes { "there".into() } else { format!("at {}", span(&bytes)) };
        let own = filler
            .map_or("puts nothing".into(), |filler| format!("has only the filler {}", filler.name));
        let account = format!(
            "The kernel expects {} at {}, but the host {own} {place}.",
            kernel.called(),
            span(&kernel.bytes)
        );
        Self::new(
            None,
            &kernel.bytes,
            account,
            "It gets whatever the memory held. Add it to the host code, with the kernel's size and alignment.",
        )
    }

    pub fn extra(host: &Item) -> Self {
        let account = format!(
            "The host puts {} at {}, but the kernel has no argument there, and will not get it.",
            host.called(),
            span(&host.bytes)
        );
        Self::new(
            Some(host),
            &host.bytes,
            account,
            "Remove it, or check that this is the build that the host code is meant for.",
        )
    }

    /// The metadata lists no argument at all.
    pub fn unlisted(host: &Item) -> Self {
        let account = format!(
            "The host sends {} at {}, but the metadata lists no argument.",
            host.called(),
            span(&host.bytes)
        );
        Self::new(
            Some(host),
            &host.bytes,
            account,
            "HIP copies only the arguments that are listed, so the kernel will get none. List them in .args.",
        )
    }

    /// The members of a struct argument that both sides name, and place differently. `host` is what
    /// lies on the argument: one struct, or its members.
    pub fn inside(host: &[Item], kernel: &Item) -> Vec<Self> {
        let (own, prefix) = match host {
            [only] if !only.members.is_empty() => (only.leaves(""), &*only.name),
            _ => (host.iter().flat_map(Item::flattened).collect(), ""),
        };
        let theirs = kernel.leaves("");
        let below = |item: &Item<'_>, prefix: &str| {
            if prefix.is_empty() { item.name.clone() } else { format!("{prefix}.{}", item.name) }
        };
        let differing = names::namesakes(&own, &theirs)
            .into_iter()
            .filter(|(own, theirs)| own.bytes != theirs.bytes && !theirs.is_bit_field);
        differing
            .map(|(own, theirs)| {
                Self::of_pair(
                    &Item { name: below(own, prefix), ..own.clone() },
                    &Item { name: below(theirs, &kernel.name), ..theirs.clone() },
                )
            })
            .collect()
    }

    pub fn adding(mut self, sentence: &str) -> Self {
        self.account = format!("{} {sentence}", self.account);
        self
    }

    pub fn finding(self) -> Finding {
        let title = format!("Host and kernel disagree from byte {}", self.bytes.start);
        Finding::new(
            Code::HostMismatch,
            Some(self.bytes),
            title,
            format!("{} {}", self.account, self.remedy),
        )
    }

    /// For a field that the code is known not to load.
    pub fn unread_finding(self) -> Finding {
        let message = format!(
            "{} This kernel's code never loads those bytes, so its launch works. Another build of it may.",
            self.account
        );
        Finding::new(
            Code::HostUnread,
            Some(self.bytes),
            "Host and kernel disagree where the code does not read",
            message,
        )
    }
}

/// Of those that start on the same byte, the first.
pub fn earliest(differences: Vec<Difference>) -> Option<Difference> {
    differences.into_iter().min_by_key(|difference| difference.bytes.start)
}

fn known_cause(host: &Item, kernel: &Item) -> &'static str {
    let types = || host.members.iter().map(|it| it.type_name.as_str()).chain([host.type_name]);
    let is_wide = |name: &str| ["int128", "i128", "u128"].iter().any(|it| name.contains(it));
    let sizes = [host.bytes.len(), kernel.bytes.len()];
    if types().any(is_wide) && !(kernel.bytes.start | kernel.bytes.end).is_multiple_of(16) {
        " x86-64 aligns a 128-bit integer to 16 bytes, where LLVM IR for AMDGPU may align it to 8."
    } else if host.type_name.ends_with('3')
        && [[3, 4], [4, 3]].iter().any(|[a, b]| sizes[0] * a == sizes[1] * b)
    {
        " A vector of three takes the room of three elements in HIP, and of four in OpenCL."
    } else {
        ""
    }
}
