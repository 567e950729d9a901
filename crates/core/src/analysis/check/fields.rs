//! Fields against each other, and against the segment's size and alignment.

use alloc::{format, vec::Vec};

use super::{Code, Finding, Reads, field_name, span, undeclared};
use crate::model::abi::ValueKind;
use crate::model::{Arg, Kernel, Layout, PartKind};

/// The most that a kernel can count on in every runtime.
const BUDGET: u32 = 4096;

/// Each field is held against the earlier one that reaches furthest, so findings stay linear.
pub(super) fn overlaps(layout: &Layout) -> Vec<Finding> {
    let mut found = Vec::new();
    if layout.args.windows(2).all(|pair| pair[0].end() <= pair[1].offset) {
        return found;
    }
    let (mut furthest, mut reach) = (0, 0);
    for part in layout.parts().into_iter().filter(|part| part.size > 0) {
        let PartKind::Arg(index) = part.kind else { continue };
        if part.offset < reach {
            found.push(overlap(layout, furthest, index));
        }
        if part.end() > reach {
            (furthest, reach) = (index, part.end());
        }
    }
    found
}

fn overlap(layout: &Layout, first: usize, second: usize) -> Finding {
    let (a, b) = (&layout.args[first], &layout.args[second]);
    let (first, second) = (field_name(layout, first), field_name(layout, second));
    let shared = b.offset..a.end().min(b.end());
    let message = format!(
        "{first} ({}+{}) and {second} ({}+{}) share {}. Whichever is written last overwrites the \
         other. Correct an .offset or a .size: the first byte after {first} is {}.",
        a.offset,
        a.size,
        b.offset,
        b.size,
        span(&shared),
        a.end(),
    );
    Finding::new(Code::Overlap, Some(shared), format!("{second} overlaps {first}"), message)
}

pub(super) fn past_segment(kernel: &Kernel) -> Option<Finding> {
    let layout = &kernel.layout;
    let size = layout.declared_size?;
    let past = || layout.args.iter().enumerate().filter(|(_, arg)| arg.end() > size);
    let (index, first) = past().min_by_key(|(_, arg)| arg.offset)?;
    let (name, end) = (field_name(layout, index), layout.fields_end());
    let (brief, subject) = match past().count() {
        1 => (format!("{name} ends"), format!("{name} ends")),
        count => (format!("{count} fields end"), format!("{count} fields, from {name} on, end")),
    };
    let bytes = first.offset.max(size)..end;
    if past().all(|(_, arg)| undeclared::is_pad(arg)) && !Reads::of(kernel).may_load(&bytes) {
        let message = format!(
            "The segment has {size} bytes, and {subject} after it, in {}. That is only padding, which the code never loads. Remove it, or raise .kernarg_segment_size to {end}.",
            span(&bytes)
        );
        return Some(Finding::new(
            Code::PadPastSegment,
            Some(bytes),
            "Padding ends after the segment",
            message,
        ));
    }
    let message = format!(
        "The segment has {size} bytes, but {subject} after it, in {}. The runtime allocates \
         {size}, so those values are lost, or overwrite whatever follows. Raise \
         .kernarg_segment_size to {end}, or remove what the kernel does not read.",
        span(&bytes),
    );
    let title = format!("{brief} after the segment");
    Some(Finding::new(Code::PastSegment, Some(bytes), title, message))
}

pub(super) fn over_budget(layout: &Layout) -> Option<Finding> {
    let size = layout.size();
    // A projection's block is not the kernel's doing.
    let own = if layout.projected_from.is_some() { layout.explicit_end() } else { size };
    if own <= BUDGET {
        return None;
    }
    let (index, largest) = layout.args.iter().enumerate().max_by_key(|(_, arg)| arg.size).unzip();
    let advice = match index.zip(largest).filter(|(_, arg)| arg.size > 64) {
        Some((index, arg)) => {
            format!("Pass {} ({} bytes) through a pointer", field_name(layout, index), arg.size)
        }
        None => "Gather arguments in a buffer, and pass its address".into(),
    };
    let message = format!(
        "The segment has {size} bytes, {} more than the {BUDGET} that portable code can count on. \
         A runtime may refuse the launch, and one that does not copies all of it each time. \
         {advice}.",
        size - BUDGET,
    );
    let title = format!("The segment is larger than {BUDGET} bytes");
    Some(Finding::new(Code::OverBudget, Some(BUDGET..size), title, message))
}

pub(super) fn segment_align(layout: &Layout) -> Option<Finding> {
    let declared = layout.align?;
    let is_own = |arg: &Arg| layout.projected_from.is_none() || !arg.kind.is_implicit();
    let fields = layout.args.iter().enumerate().rev().filter(|(_, arg)| is_own(arg));
    let needs = fields.filter_map(|(index, arg)| Some((known_align(arg)?, index)));
    let (needed, index) = needs.max_by_key(|need| need.0).filter(|need| need.0 > declared)?;
    let (arg, name) = (&layout.args[index], field_name(layout, index));
    let message = format!(
        "The segment declares an alignment of {declared}, but {name} at {} needs {needed}. HSA \
         aligns every segment to at least 16, so launches work. Set .kernarg_segment_align to \
         {needed}.",
        arg.offset,
    );
    let title = format!("Alignment {declared} is less than {name} needs");
    Some(Finding::new(Code::SegmentAlign, Some(arg.offset..arg.end()), title, message))
}

/// Metadata gives no alignment, so only a kind that implies one has one.
pub(super) fn known_align(arg: &Arg) -> Option<u32> {
    match arg.kind {
        ValueKind::ByValue | ValueKind::HiddenNone | ValueKind::Unknown(_) => None,
        _ => Some(arg.size).filter(|size| matches!(size, 2 | 4 | 8)),
    }
}
