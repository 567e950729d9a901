//! The words for a layout that was projected to the other version.

use kernarg_core::Layout;
use kernarg_core::abi::{Abi, ValueKind};

use crate::escape::plain::safe;

/// What a reader must know about a projection. Nothing for any other layout.
pub fn remarks(layout: &Layout) -> Vec<String> {
    let Some(from) = layout.projected_from else { return Vec::new() };
    let to = layout.abi().version();
    let has_block = layout.block().is_some();
    let route = if Abi::of_version(from) == layout.abi() {
        format!("from v{from} to v{} and back", layout.abi().other().version())
    } else {
        format!("from v{from} to v{to}")
    };
    let mut remarks = vec![if has_block {
        format!(
            "This is a projection {route}, not compiler output. \
             A real recompile can add or drop the whole implicit block."
        )
    } else {
        format!(
            "This is a projection {route}, not compiler output. \
             The kernel has no implicit block, but a real recompile can add one."
        )
    }];
    remarks.extend(slotless(layout));
    if has_block && layout.abi() == Abi::V5 {
        remarks.push(
            "A v4 kernel does not say whether it needs the fields that only some v5 kernels list, \
             such as heap_v1 and queue_ptr. They are drawn as not listed."
                .into(),
        );
    }
    if layout.preload.is_none() {
        remarks.push("Preload is unknown: the SGPRs can differ between versions.".into());
    }
    remarks
}

/// Where a v4 kernel gets the value of a field that a projection has no slot for.
pub fn source(kind: &ValueKind) -> Option<&'static str> {
    kind.hidden().map(|hidden| hidden.field().before_v5).filter(|source| !source.is_empty())
}

/// One sentence for each run of fields that come from the same place.
fn slotless(layout: &Layout) -> impl Iterator<Item = String> {
    let to = layout.abi().version();
    let together = |a: &ValueKind, b: &ValueKind| {
        source(a) == source(b) && a.hidden().is_some() == b.hidden().is_some()
    };
    layout.slotless.chunk_by(together).map(move |kinds| {
        let names = kinds.iter().map(|kind| safe(kind.name().trim_start_matches("hidden_")));
        let names = names.collect::<Vec<_>>().join(", ");
        match (source(&kinds[0]), kinds[0].hidden()) {
            (Some(source), _) => format!("No v{to} slot for {names}: from {source}."),
            (None, Some(_)) => format!(
                "No v{to} slot for {names}: printf_buffer takes the one that they share, \
                 so a kernel cannot use both."
            ),
            (None, None) => format!("Left out {names}: the place in v{to} is unknown."),
        }
    })
}
