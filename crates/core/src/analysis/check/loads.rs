//! Loads that the metadata does not account for.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use super::{Code, Finding, span};
use crate::model::abi::{Abi, Hidden, Slot, ValueKind};
use crate::model::{Kernel, Layout, Loads};

pub(super) fn findings(kernel: &Kernel) -> Vec<Finding> {
    let layout = &kernel.layout;
    let Some(loads) = kernel.loads.as_ref().filter(|_| layout.projected_from.is_none()) else {
        return Vec::new();
    };
    let fields = layout.args.iter().filter(|arg| arg.kind != ValueKind::HiddenNone);
    let is_past = |load: &Range<u32>| layout.declared_size.is_some_and(|size| load.start >= size);
    // Nearly every load starts where a field does.
    let starts_field = |load: &Range<u32>| {
        let field = layout
            .args
            .binary_search_by_key(&load.start, |arg| arg.offset)
            .map(|at| &layout.args[at]);
        field.is_ok_and(|arg| arg.size > 0 && arg.kind != ValueKind::HiddenNone) && !load.is_empty()
    };
    if loads.ranges.iter().all(|load| starts_field(load) && !is_past(load)) {
        return Vec::new();
    }
    let claimed = Loads::new(fields.map(|arg| arg.offset..arg.end()), true).within(0..u32::MAX);
    let is_unclaimed = |load: &Range<u32>| {
        let next = claimed.partition_point(|run| run.end <= load.start);
        claimed.get(next).is_none_or(|run| run.start >= load.end)
    };
    let runs = |is_wanted: &dyn Fn(&Range<u32>) -> bool| {
        let wanted = loads.ranges.iter().filter(|load| is_wanted(load));
        Loads::new(wanted.cloned(), true).within(0..u32::MAX)
    };
    let (past, stray) = (runs(&is_past), runs(&|load| !is_past(load) && is_unclaimed(load)));
    if past.is_empty() && stray.is_empty() {
        return Vec::new();
    }
    let base = block_base(layout);
    let past = past.into_iter().map(|bytes| past_segment(layout, base, bytes));
    past.chain(stray.into_iter().map(|bytes| undeclared(layout, base, bytes))).collect()
}

/// Up to v4, a load of the slot that is listed as printf may be meant for hostcall.
pub(super) fn shared_slot(kernel: &Kernel) -> Option<Finding> {
    let layout = Some(&kernel.layout)
        .filter(|layout| layout.abi() == Abi::V4 && layout.projected_from.is_none())
        .filter(|layout| !layout.lists_hostcall())?;
    let slot = layout.find(Hidden::PrintfBuffer)?;
    let bytes = slot.offset..slot.end();
    kernel.loads.as_ref()?.within(bytes.clone()).first()?;
    let message = format!(
        "The code loads {}, listed as hidden_printf_buffer. Up to v4, printf and hostcall share \
         that slot, +{}. Buffered printf is fine, but code that expects a hostcall buffer there \
         gets the printf buffer. If it does, list hidden_hostcall_buffer, or build for v5.",
        span(&bytes),
        Hidden::PrintfBuffer.field().offset(Abi::V4)?
    );
    let title = "The code loads the slot that printf and hostcall share";
    Some(Finding::new(Code::LoadSharedSlot, Some(bytes), title, message))
}

/// Where the implicit block starts, or where a compiler would expect it.
fn block_base(layout: &Layout) -> u32 {
    let usual = || layout.explicit_end().next_multiple_of(Abi::BASE_ALIGN);
    layout.block().filter(|block| block.abi.is_some()).map_or_else(usual, |block| block.base)
}

/// The slot in which a load starts, if it starts at a dword of one.
fn slot_at(abi: Abi, base: u32, bytes: &Range<u32>) -> Option<Slot> {
    let offset = bytes.start.checked_sub(base)?;
    abi.slots().into_iter().find(|slot| (slot.offset..slot.offset + slot.size).contains(&offset))
}

fn slot_name(slot: Slot) -> String {
    let shared = slot.shared_with.map(|other| format!(" or {}", other.field().kind));
    format!("{}{} (+{})", slot.field.field().kind, shared.unwrap_or_default(), slot.offset)
}

/// What the load would be for if it is meant for the implicit block.
fn implicit_reading(layout: &Layout, base: u32, bytes: &Range<u32>) -> Option<String> {
    let abi = layout.abi();
    if let Some(slot) = slot_at(abi, base, bytes) {
        let name = slot_name(slot);
        return Some(format!("That is the slot of {name}: if the code means that, list it."));
    }
    let name = slot_name(slot_at(Abi::V5, base, bytes).filter(|_| abi == Abi::V4)?);
    Some(format!(
        "That is where v5 keeps {name}, but this kernel has v4's block: if the code means that, \
         build the kernel and the device libraries for one code object version."
    ))
}

fn past_segment(layout: &Layout, base: u32, bytes: Range<u32>) -> Finding {
    let (place, size) = (span(&bytes), layout.size());
    let implicit = implicit_reading(layout, base, &bytes).map(|reading| format!(" {reading}"));
    let message = format!(
        "The code loads {place}, but the segment has {size} bytes. A launch does not fill them, \
         so the kernel gets whatever follows the segment, or faults.{} If they are an argument, \
         add it to .args and raise .kernarg_segment_size to at least {}.",
        implicit.unwrap_or_default(),
        bytes.end
    );
    let title = format!("The code loads {place}, past the segment");
    Finding::new(Code::LoadPastSegment, Some(bytes), title, message)
}

fn undeclared(layout: &Layout, base: u32, bytes: Range<u32>) -> Finding {
    let place = span(&bytes);
    // All that the load touches is hidden_none or nothing.
    let is_none = layout.args.iter().any(|arg| (arg.offset..arg.end()).contains(&bytes.start));
    let listed = if is_none { "the metadata lists as hidden_none" } else { "no field claims" };
    let has_block = layout.block().is_some();
    let implicit = has_block.then(|| implicit_reading(layout, base, &bytes)).flatten();
    let message = format!(
        "The code loads {place}, which {listed}. A launch that follows the metadata puts no \
         value there, so the kernel gets zeros or stale bytes. {}",
        implicit.as_deref().unwrap_or("If they are an argument, add it to .args.")
    );
    let title = format!("The code loads {place}, which {listed}");
    Finding::new(Code::LoadUndeclared, Some(bytes), title, message)
}
