//! What is wrong with a kernel, or worth knowing before it is launched.
//!
//! A fact that the input lacks raises no finding, so a link and a binary are judged alike.

mod code;
mod confirmed;
mod counts;
mod descriptor;
mod fields;
mod implicit;
mod loads;
mod order;
mod reads;
mod undeclared;

use alloc::string::String;
use alloc::{format, vec::Vec};
use core::ops::Range;

use crate::model::{Arg, Cause, Kernel, Layout, Preload, Problem, limits};
pub use code::{Code, Severity};
pub use confirmed::confirm_loads;
pub use counts::Counts;
pub(crate) use implicit::needs_hostcall;
pub use order::{Reordering, reordering, saved_by_reordering};
pub(crate) use reads::{Reads, is_called_padding};

/// One thing that is wrong, or worth knowing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Finding {
    /// Which kind it is.
    pub code: Code,
    /// The bytes of the segment that it is about. They may lie past its end.
    pub bytes: Option<Range<u32>>,
    /// One short line. Like the message, it may quote the file.
    pub title: String,
    /// What is wrong and where, what happens at launch, and what to change.
    pub message: String,
}

impl Finding {
    /// From its parts.
    pub fn new(
        code: Code,
        bytes: Option<Range<u32>>,
        title: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self { code, bytes, title: title.into(), message: message.into() }
    }

    /// That of its code.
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
        (problem.cause == Cause::NoMetadata).then(Self::no_kernels)
    }

    /// For an intact code object with no metadata, or with an empty list of kernels.
    pub fn no_kernels() -> Self {
        let message = "This code object describes no kernels. That is normal if it holds only \
            device functions or data. If it should have kernels, list them in an \
            .amdgpu_metadata block: HIP and OpenCL cannot launch them otherwise.";
        Self::new(Code::NoMetadata, None, "No kernel is described", message)
    }
}

/// The checks that [`findings`] cannot make in full, for want of the descriptor or the code.
pub fn not_run(kernel: &Kernel) -> impl Iterator<Item = Code> + use<> {
    let lacks_descriptor = kernel.descriptor_mismatch.is_none();
    let lacks_loads = kernel.loads.as_ref().is_none_or(|loads| !loads.is_complete);
    let checks = [
        (Code::DescriptorSize, lacks_descriptor),
        (Code::MissingDescriptor, lacks_descriptor),
        (Code::PreloadSgprs, lacks_descriptor && kernel.layout.preload != Some(Preload::NONE)),
        (Code::SymbolName, lacks_descriptor && kernel.symbol.is_none()),
        (Code::LoadPastSegment, lacks_loads),
        (Code::LoadUndeclared, lacks_loads),
    ];
    checks.into_iter().filter_map(|(code, is_lacking)| is_lacking.then_some(code))
}

/// Every finding, worst first. [`not_run`] names those that this kernel tells too little for.
pub fn findings(kernel: &Kernel) -> Vec<Finding> {
    with_those_of_kernel(of_layout(&kernel.layout), kernel)
}

/// The findings that all kernels with this layout have.
pub(crate) fn of_layout(layout: &Layout) -> Vec<Finding> {
    let mut found = fields::overlaps(layout);
    found.extend(implicit::duplicates(layout));
    found.extend(implicit::printf_and_hostcall(layout));
    found.extend(implicit::misplaced(layout));
    found.extend(fields::over_budget(layout));
    found.extend(fields::segment_align(layout));
    found.extend(order::padding(layout));
    found.extend(implicit::needs_hostcall(layout));
    found
}

/// All [`findings`], given those [`of_layout`].
pub(crate) fn with_those_of_kernel(mut found: Vec<Finding>, kernel: &Kernel) -> Vec<Finding> {
    found.extend(fields::past_segment(kernel));
    found.extend(descriptor::size(kernel));
    found.extend(descriptor::missing(kernel));
    found.extend(descriptor::preload(kernel));
    found.extend(descriptor::symbol_name(kernel));
    found.extend(loads::findings(kernel));
    found.extend(undeclared::args_missing(kernel));
    found.extend(debug_info_loss(kernel));
    found.extend(loads::shared_slot(kernel));
    found.extend(undeclared::split_arguments(kernel));
    found.sort_by_key(|finding| finding.code);
    if found.len() as u64 > limits::FINDINGS.max { within_limit(&found) } else { found }
}

fn debug_info_loss(kernel: &Kernel) -> Option<Finding> {
    let message = format!(
        "The kernel has debug info, but {}. Names, types or struct members may be missing, and \
         then go unchecked. The offsets and sizes of arguments do not rest on it.",
        kernel.debug_info_loss.as_ref()?
    );
    Some(Finding::new(Code::DebugInfoUnread, None, "Debug info was not read in full", message))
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
