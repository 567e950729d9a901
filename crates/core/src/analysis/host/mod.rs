//! Compares host code with a kernel: a list of arguments one by one, and a struct by its bytes.

mod bit_fields;
mod by_argument;
mod by_bytes;
mod choice;
mod code;
mod difference;
pub(super) mod item;
pub(super) mod meaning;
mod names;

use alloc::{format, string::String, vec::Vec};

use crate::analysis::check::{Code, Finding, Reads};
use crate::model::{Completeness, Kernel, Layout};
use crate::types::signature::{Error, Lang};
pub use crate::types::signature::{Headers, Options};
use crate::types::triton;
pub use code::{HostCode, is_binary};
use difference::Difference;

/// What host code sends, as x86-64 lays it out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HostLayout {
    /// The name and the members of the struct, or of the function or array.
    pub sent: Kernel,
    /// Whether it is a struct, not a list of arguments.
    pub is_struct: bool,
    /// Whether it goes to HIP, which adds the implicit block itself.
    pub goes_to_hip: bool,
}

/// How host code and a kernel compare.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostComparison {
    /// What was compared.
    pub host: HostLayout,
    /// Where in the host code that is, and why it was taken. Empty if that is not known.
    pub taken: String,
    /// How many of the kernel's values have no type to go by, and were compared by size alone.
    pub untyped: usize,
    /// Errors if the two disagree, and else any warnings.
    pub findings: Vec<Finding>,
    /// Where the first argument that they disagree on starts, on whichever side is earlier.
    pub first_difference: Option<u32>,
    /// The kernel's layout with the host's names, if they agree and it has none of its own.
    pub labelled: Option<Layout>,
}

/// [`HostCode::parse`], then [`HostCode::compare`].
pub fn compare(text: &str, kernel: &Kernel, lang: Lang) -> Result<HostComparison, Error> {
    HostCode::parse(text, lang)?.compare(kernel)
}

impl HostLayout {
    /// Judges by what the kernel's code loads, where that is known.
    pub fn compare(&self, kernel: &Kernel) -> HostComparison {
        let (own, layout) = (&self.sent.layout, &kernel.layout);
        let lists_nothing =
            layout.explicit_args().next().is_none() && layout.completeness == Completeness::All;
        let (difference, warning) = match item::of_layout(own)
            .iter()
            .find(|it| !it.is_filler() && !it.is_called_implicit())
        {
            Some(first) if lists_nothing => (Some(Difference::unlisted(first)), None),
            _ if self.is_struct => by_bytes::compare(own, layout, &Reads::of(kernel)),
            _ => (by_argument::first_difference(own, layout), None),
        };
        let first_difference = difference.as_ref().map(|difference| difference.bytes.start);
        let is_scratch = first_difference
            .is_some_and(|first| first >= own.size() && triton::may_be_scratch(kernel, first));
        let difference =
            difference.map(|it| if is_scratch { it.adding(TRITON_APPENDS) } else { it });
        let mut findings: Vec<_> =
            difference.map(Difference::finding).or(warning).into_iter().collect();
        let agrees_to_its_end = first_difference.is_none_or(|first| first >= own.size());
        // The size of a projection is not that of any build.
        if self.is_struct
            && !self.goes_to_hip
            && layout.projected_from.is_none()
            && agrees_to_its_end
            && own.size() < layout.size()
        {
            findings.push(too_small(own.size(), layout));
        }
        let labelled = first_difference.is_none().then(|| labelled(layout, own)).flatten();
        HostComparison {
            host: self.clone(),
            taken: String::new(),
            untyped: meaning::count_untyped(&item::of_layout(layout)),
            findings,
            first_difference,
            labelled,
        }
    }
}

const TRITON_APPENDS: &str =
    "If this is a Triton kernel, its compiler appends up to two scratch pointers like this one.";

fn too_small(size: u32, layout: &Layout) -> Finding {
    let segment = layout.size();
    let rest = match layout.block().filter(|block| block.base + block.size > size) {
        Some(_) => {
            "HIP adds the implicit block itself, but a launcher that hands this struct to HSA \
             leaves the kernel to read its implicit fields from whatever follows. There, allocate"
        }
        None => "The kernel may read past its end, as compilers widen loads. Allocate",
    };
    let title = format!("The host's struct has {size} of the segment's {segment} bytes");
    let message = format!(
        "The struct ends at byte {size} and the segment at {segment}. {rest} all {segment} bytes."
    );
    Finding::new(Code::HostTooSmall, Some(size..segment), title, message)
}

/// Each explicit argument takes what it lacks from the host's argument on the very same bytes.
fn labelled(layout: &Layout, host: &Layout) -> Option<Layout> {
    if layout.explicit_args().any(|arg| arg.name.is_some()) {
        return None;
    }
    let mut labelled = layout.clone();
    for arg in labelled.args.iter_mut().filter(|arg| !arg.kind.is_implicit()) {
        let from = host.args.partition_point(|own| own.offset < arg.offset);
        let Some(own) =
            host.args.get(from).filter(|own| (own.offset, own.size) == (arg.offset, arg.size))
        else {
            continue;
        };
        arg.name.clone_from(&own.name);
        if arg.type_name.is_none() {
            arg.type_name.clone_from(&own.type_name);
        }
        if arg.members.is_empty() && arg.stated_type.is_none() {
            arg.members.clone_from(&own.members);
        }
    }
    (labelled != *layout).then_some(labelled)
}
