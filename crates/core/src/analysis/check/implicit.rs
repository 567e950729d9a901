//! Implicit fields against the block that their version defines.

use alloc::{format, string::String, vec::Vec};

use super::{Code, Finding};
use crate::model::abi::{Abi, Hidden, ValueKind};
use crate::model::{Arg, Layout};

pub(super) fn duplicates(layout: &Layout) -> Vec<Finding> {
    let mut first_offsets = hashbrown::HashMap::new();
    let named = layout.args.iter().filter(|arg| arg.kind.is_implicit());
    let named = named.filter(|arg| arg.kind != ValueKind::HiddenNone);
    let repeats = named.filter_map(|arg| {
        let kind = arg.kind.name();
        let Some(first) = first_offsets.get(kind) else {
            first_offsets.insert(kind, arg.offset);
            return None;
        };
        let message = format!(
            "{kind} is listed at {first} and again at {}. The code reads one place, and a runtime \
             may fill either or both. Keep the one that the code reads, and remove the other or \
             make it hidden_none.",
            arg.offset,
        );
        let title = format!("{kind} is listed twice");
        Some(Finding::new(Code::DuplicateHidden, Some(arg.offset..arg.end()), title, message))
    });
    repeats.collect()
}

pub(super) fn printf_and_hostcall(layout: &Layout) -> Option<Finding> {
    let version = layout.version.filter(|&version| Abi::of_version(version) == Abi::V4)?;
    let printf = layout.find(Hidden::PrintfBuffer)?;
    let hostcall = layout.find(Hidden::HostcallBuffer)?;
    let message = format!(
        "hidden_printf_buffer is listed at {} and hidden_hostcall_buffer at {}, but v{version} \
         has one slot for the two. Device libraries read both from it, so one of them gets the \
         other's buffer. Use one kind of printf, or build for code object v5.",
        printf.offset, hostcall.offset,
    );
    let later = if printf.offset > hostcall.offset { printf } else { hostcall };
    let title = format!("printf and hostcall share a slot in v{version}");
    Some(Finding::new(Code::PrintfAndHostcall, Some(later.offset..later.end()), title, message))
}

/// One finding for all of them: a block that is out of place has a single cause.
pub(super) fn misplaced(layout: &Layout) -> Option<Finding> {
    if layout.projected_from.is_some() || layout.completeness.has_holes() {
        return None;
    }
    let (abi, explicit_end) = (layout.abi(), layout.explicit_end());
    let base = explicit_end.checked_next_multiple_of(Abi::BASE_ALIGN)?;
    let slot = |hidden: Hidden| {
        Some((base.saturating_add(hidden.field().offset(abi)?), hidden.field().size))
    };
    let strays: Vec<(&Arg, Option<(u32, u32)>)> = (layout.args.iter())
        .filter_map(|arg| Some((arg, slot(arg.kind.hidden()?))))
        .filter(|&(arg, slot)| slot != Some((arg.offset, arg.size)))
        .collect();
    let &(first, first_slot) = strays.first()?;
    let version = layout.version.unwrap_or(abi.version());
    let others = match strays.len() - 1 {
        0 => String::new(),
        1 => " One more field is out of place.".into(),
        more => format!(" {more} more fields are out of place."),
    };
    let kind = first.kind.name();
    let proper = match first_slot {
        Some((offset, size)) => format!("has it at {offset}+{size}"),
        None => "has no slot for it".into(),
    };
    let message = format!(
        "{kind} is at {}+{}, but v{version} {proper}: the arguments end at {explicit_end}, so the \
         block starts at {base}.{others} HIP fills the declared offsets, but compiled code, and \
         runtimes that append a fixed block, use the version's. {}",
        first.offset,
        first.size,
        match first_slot {
            Some(_) => "Unless only hand-written code reads it, move it there.",
            None => "Unless only hand-written code reads it, build for code object v5.",
        },
    );
    let start = strays.iter().map(|(arg, _)| arg.offset).min()?;
    let end = strays.iter().map(|(arg, _)| arg.end()).max()?;
    let title = match strays.len() {
        1 => format!("{kind} is not where v{version} puts it"),
        count => format!("{count} implicit fields are not where v{version} puts them"),
    };
    Some(Finding::new(Code::ImplicitMisplaced, Some(start..end), title, message))
}

pub(crate) fn needs_hostcall(layout: &Layout) -> Option<Finding> {
    let slot = layout.find(Hidden::HostcallBuffer)?;
    let message = format!(
        "hidden_hostcall_buffer is declared at {}, so HIP refuses the launch on a system without \
         PCIe atomics, even if the code never uses it. To drop it, build with optimisation, and \
         without device printf, assert, malloc or calls that the compiler cannot see into.",
        slot.offset,
    );
    let title = "Declares hostcall, so HIP demands PCIe atomics";
    Some(Finding::new(Code::NeedsHostcall, Some(slot.offset..slot.end()), title, message))
}
