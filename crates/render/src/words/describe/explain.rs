//! What one field or gap holds, and who fills it.

use kernarg_core::abi::{Abi, Hidden, ValueKind};
use kernarg_core::{GapKind, Layout, Part, PartKind};

use super::{Label, preloaded_into};
use crate::escape::plain::{hex, safe};

/// Where `hidden` stands under `abi`, or where its value comes from instead.
pub fn place_in(hidden: Hidden, abi: Abi) -> String {
    let field = hidden.field();
    let Some(slot) = abi.slots().into_iter().find(|slot| Some(slot.offset) == field.offset(abi))
    else {
        return format!("No slot. It comes from {}", field.before_v5);
    };
    match slot.shared_with.map(|other| if other == hidden { slot.field } else { other }) {
        Some(other) => format!("Block +{}, shared with {}", slot.offset, other.field().short_name),
        None => format!("Block +{}", slot.offset),
    }
}

/// All that is known of one part.
#[non_exhaustive]
pub struct Explanation {
    /// The part's name.
    pub title: String,
    /// What it is for.
    pub about: String,
    /// Each a title and its value.
    pub facts: Vec<(String, String)>,
}

/// All that there is to say of one field or gap.
pub fn explain(layout: &Layout, part: &Part, label: &Label) -> Explanation {
    let mut facts = vec![("Bytes".to_string(), position(layout, part))];
    let mut fact = |name: &str, value: &str| facts.push((name.into(), value.into()));
    let (title, about, hidden) = match part.kind {
        PartKind::Arg(index) => {
            let arg = &layout.args[index];
            if !arg.kind.is_implicit() {
                if !label.type_name.is_empty() {
                    let source = if layout.types_derived { " (from the mangled name)" } else { "" };
                    fact("Type", &format!("{}{source}", label.type_name));
                }
                let space = arg
                    .address_space
                    .as_deref()
                    .map(|space| format!(", {} address space", safe(space)));
                fact("Kind", &format!("{}{}", label.kind, space.unwrap_or_default()));
                fact(
                    "Filled by",
                    if arg.kind == ValueKind::DynamicSharedPointer {
                        "The runtime"
                    } else {
                        "The caller"
                    },
                );
            }
            (
                if arg.kind.is_implicit() { &label.kind } else { &label.name },
                arg.kind.about().into(),
                arg.kind.hidden(),
            )
        }
        PartKind::Gap(kind @ GapKind::Omitted(slot)) => {
            let hidden = slot.shared_with.unwrap_or(slot.field);
            let about = format!("{} {}", about_gap(kind), hidden.field().about);
            (&label.name, about, Some(hidden))
        }
        PartKind::Gap(kind) => (&label.name, about_gap(kind).into(), None),
    };
    if let Some(hidden) = hidden {
        let (field, other) = (hidden.field(), layout.abi().other());
        fact("Filled by", field.filled_by);
        fact("Listed", field.listed.words());
        fact(&format!("In v{}", other.version()), &place_in(hidden, other));
    }
    if let Some(sgprs) = preloaded_into(layout, part.offset..part.end()) {
        fact("Preloaded", &format!("Into {sgprs}"));
    }
    if part.end() > layout.size() {
        fact("Past the end", &format!("The segment ends at {}", layout.size()));
    }
    if matches!(part.kind, PartKind::Arg(index) if !layout.args[index].kind.is_implicit()) {
        facts.extend(crate::words::members::facts(layout, part));
    }
    Explanation { title: title.clone(), about, facts }
}

fn about_gap(kind: GapKind) -> &'static str {
    match kind {
        GapKind::Padding => {
            "No field is here. A launcher must skip these bytes, or what follows lands early."
        }
        GapKind::Reserved => "Bytes of the implicit block that the ABI gives to no field.",
        GapKind::Omitted(_) => "An ABI slot that this kernel does not list.",
        GapKind::Undescribed => {
            "Part of the segment, but no argument or ABI rule describes it. \
             The kernel may still read it."
        }
    }
}

/// `136–143 · 0x088 · block +80`.
pub fn position(layout: &Layout, part: &Part) -> String {
    let bytes = match part.size {
        0 => format!("None, at {}", part.offset),
        1 => part.offset.to_string(),
        _ => format!("{}–{}", part.offset, part.end() - 1),
    };
    let in_block = layout.block().and_then(|block| block.offset_of(part.offset));
    format!(
        "{bytes} · {}{}",
        hex(part.offset),
        in_block.map(|offset| format!(" · block +{offset}")).unwrap_or_default()
    )
}
