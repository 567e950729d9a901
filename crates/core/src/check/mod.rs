//! What is wrong with a kernel, or worth knowing before it is launched.
//!
//! A fact that the input lacks raises no finding, so a link and a binary are judged alike.

mod code;
mod descriptor;
mod fields;
mod implicit;
mod loads;
mod order;

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::ops::Range;

use crate::{Arg, Cause, Kernel, Layout, Problem, limits};
pub use code::{Code, Severity};
pub use descriptor::Conflicts;
pub use order::{Reordering, reordering};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Finding {
    pub code: Code,
    /// The bytes of the segment that it is about. They may lie past its end.
    pub bytes: Option<Range<u32>>,
    /// One short line. Like the message, it may quote the file.
    pub title: String,
    /// What is wrong and where, what happens at launch, and what to change.
    pub message: String,
}

impl Finding {
    pub fn new(
        code: Code,
        bytes: Option<Range<u32>>,
        title: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self { code, bytes, title: title.into(), message: message.into() }
    }

    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    /// What a code object's problem amounts to. Code for another runtime is no finding.
    pub fn of_problem(problem: &Problem) -> Option<Self> {
        if problem.is_damage() {
            let title = "Part of the file cannot be read";
            let message = format!("Kernels may have gone unchecked: {problem}.");
            return Some(Self::new(Code::Unreadable, None, title, message));
        }
        // A saved document keeps only a problem's words.
        (problem.to_string() == Cause::NoMetadata.to_string()).then(Self::no_kernels)
    }

    /// For an intact code object with no metadata, or with an empty list of kernels.
    pub fn no_kernels() -> Self {
        let message = "This code object describes no kernels. That is normal if it holds only \
            device functions or data. If it should have kernels, list them in an \
            .amdgpu_metadata block: HIP and OpenCL cannot launch them otherwise.";
        Self::new(Code::NoMetadata, None, "No kernel is described", message)
    }
}

/// Every finding, worst first. Those that rest on more than the metadata need a kernel that was
/// [examined](crate::CodeObject::examine).
pub fn findings(kernel: &Kernel) -> Vec<Finding> {
    let layout = &kernel.layout;
    let mut found = fields::overlaps(layout);
    found.extend(fields::past_segment(layout));
    found.extend(descriptor::size(kernel));
    found.extend(descriptor::missing(kernel));
    found.extend(implicit::duplicates(layout));
    found.extend(implicit::printf_and_hostcall(layout));
    found.extend(descriptor::preload(kernel));
    found.extend(descriptor::symbol_name(kernel));
    found.extend(implicit::misplaced(layout));
    found.extend(loads::findings(kernel));
    found.extend(fields::over_budget(layout));
    found.extend(fields::segment_align(layout));
    found.extend(order::padding(layout));
    found.extend(implicit::needs_hostcall(layout));
    found.extend(loads::shared_slot(kernel));
    if found.len() as u64 > limits::FINDINGS.max { within_limit(&found) } else { found }
}

fn within_limit(found: &[Finding]) -> Vec<Finding> {
    let mut kept = Vec::new();
    for same in found.chunk_by(|a, b| a.code == b.code) {
        let (first, rest) = same.split_at(same.len().min(limits::FINDINGS.max as usize));
        kept.extend_from_slice(first);
        if let Some(last) = kept.last_mut().filter(|_| !rest.is_empty()) {
            last.message += &format!(" {} more are {}.", rest.len(), limits::FINDINGS.exceeded());
        }
    }
    kept
}

/// A field as a sentence calls it: by its name, its implicit kind or its place.
fn field_name(layout: &Layout, index: usize) -> String {
    let place = layout.args[..index].iter().filter(|arg| !arg.kind.is_implicit()).count();
    name_at(&layout.args[index], place)
}

/// `place` counts explicit arguments.
pub(crate) fn name_at(arg: &Arg, place: usize) -> String {
    let name = match &arg.name {
        _ if arg.kind.is_implicit() => arg.kind.name(),
        Some(name) => name,
        None => return format!("arg{place}"),
    };
    let end = name.floor_char_boundary(limits::QUOTED_NAME.max as usize);
    if end < name.len() { format!("{}…", &name[..end]) } else { name.into() }
}

/// `byte 4`, `bytes 4–7`.
pub(crate) fn span(bytes: &Range<u32>) -> String {
    match bytes.len() {
        0 | 1 => format!("byte {}", bytes.start),
        _ => format!("bytes {}–{}", bytes.start, bytes.end - 1),
    }
}
