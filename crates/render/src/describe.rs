//! The words for a layout and its parts, the same in every view.

use kernarg_core::abi::{Abi, Hidden, Role, ValueKind};
use kernarg_core::names::Demangled;
use kernarg_core::{Arg, GapKind, Layout, Part, Preload, What};

use crate::plain::{count, hex, safe};

/// What a part is called. All text is already [safe](crate::plain::safe).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    pub name: String,
    /// For a cell that `name` does not fit.
    pub short_name: String,
    /// Empty if unknown.
    pub type_name: String,
    /// The value kind or gap kind.
    pub kind: String,
    /// `None` for a gap.
    pub role: Option<Role>,
}

impl Label {
    /// The role or the gap kind: what the part is drawn as.
    pub fn family(&self) -> &str {
        self.role.map_or(&self.kind, |role| role.name())
    }
}

/// A label for each part.
pub fn labels(layout: &Layout, parts: &[Part]) -> Vec<Label> {
    let args = arg_labels(layout);
    let label = |part: &Part| match part.what {
        What::Arg(index) => args[index].clone(),
        What::Gap(kind) => gap_label(kind),
    };
    parts.iter().map(label).collect()
}

/// A label for each of [`Layout::args`]. An explicit argument with no name goes by its place, from 0.
pub fn arg_labels(layout: &Layout) -> Vec<Label> {
    let mut places = 0..;
    let label = |arg: &Arg| {
        let kind = safe(arg.kind.name()).into_owned();
        let field = arg.kind.hidden().map(Hidden::field);
        let name = if arg.kind.is_implicit() {
            kind.trim_start_matches("hidden_").into()
        } else {
            let place = places.next().unwrap_or_default();
            arg.name
                .as_deref()
                .map_or_else(|| format!("arg{place}"), |name| safe(name).into_owned())
        };
        let abi_type = field.filter(|field| field.size == arg.size).map(|field| field.type_name);
        Label {
            short_name: field.map_or_else(|| name.clone(), |field| field.short_name.into()),
            type_name: safe(arg.type_name.as_deref().or(abi_type).unwrap_or_default()).into(),
            role: Some(arg.kind.role()),
            name,
            kind,
        }
    };
    layout.args.iter().map(label).collect()
}

fn gap_label(kind: GapKind) -> Label {
    let (name, short_name) = match kind {
        GapKind::Omitted(slot) => {
            let field = slot.field.field();
            let shared = slot
                .shared_with
                .map(|other| format!("{} or {}", field.short_name, other.field().short_name));
            (shared.unwrap_or_else(|| field.name().into()), field.short_name)
        }
        GapKind::Padding => (kind.name().into(), "pad"),
        GapKind::Reserved | GapKind::Undescribed => (kind.name().into(), kind.name()),
    };
    Label {
        name,
        short_name: short_name.into(),
        type_name: String::new(),
        kind: kind.name().into(),
        role: None,
    }
}

/// The explicit parameters as (type, name), either of which may be empty. Where the mangled
/// signature does not pair with the arguments, its types are given alone.
pub fn parameters(name: &Demangled, layout: &Layout) -> Vec<(String, String)> {
    let text = |text: &Option<String>| safe(text.as_deref().unwrap_or_default()).into_owned();
    if layout.explicit_args().any(|arg| arg.type_name.is_some() || arg.name.is_some()) {
        return layout.explicit_args().map(|arg| (text(&arg.type_name), text(&arg.name))).collect();
    }
    name.params.iter().flatten().map(|param| (safe(param).into(), String::new())).collect()
}

/// `s2` or `s2–s7`: the SGPRs that receive any of `bytes`.
pub fn sgprs(preload: Preload, bytes: std::ops::Range<u32>) -> Option<String> {
    let (start, end) = (bytes.start.max(preload.bytes().start), bytes.end.min(preload.bytes().end));
    let (first, last) =
        (preload.sgpr_at(start)?, preload.sgpr_at(end.checked_sub(1).filter(|_| start < end)?)?);
    Some(if first == last { format!("s{first}") } else { format!("s{first}–s{last}") })
}

/// The figures at the head of a layout, as (title, figure, detail).
pub fn figures(layout: &Layout) -> Vec<(&'static str, String, String)> {
    let usage = layout.usage();
    let bytes = |value: Option<u32>| {
        value.map_or(("?".into(), "unknown".into()), |value| (value.to_string(), "bytes".into()))
    };
    let among = |bytes: u64, number, noun| {
        (
            bytes.to_string(),
            if number == 0 { "bytes".into() } else { format!("B in {}", count(number, noun)) },
        )
    };
    let implicit = match layout.block() {
        Some(block) => {
            (block.size.to_string(), format!("B, {} listed", usage.listed_implicit_bytes))
        }
        None => ("0".into(), "no block".into()),
    };
    let figures = [
        ("Size", bytes(layout.declared_size)),
        ("Align", bytes(layout.align)),
        ("Explicit", among(usage.explicit_bytes, usage.explicit_args, "arg")),
        ("Padding", among(usage.padding_bytes.into(), usage.padding_gaps, "gap")),
        ("Implicit", implicit),
    ];
    figures.into_iter().map(|(title, (figure, detail))| (title, figure, detail)).collect()
}

/// `v5`, or `v?` if the input does not say.
pub fn version(version: Option<u8>) -> String {
    version.map_or("v?".into(), |version| format!("v{version}"))
}

/// What a reader must know to trust the diagram: what is odd in it, derived, or unknown.
pub fn remarks(diagram: &crate::diagram::Diagram) -> Vec<String> {
    let layout = diagram.layout;
    let overlapping = diagram.overlaps.iter().filter(|&&overlaps| overlaps).count();
    let (undrawn, extent, version) = (diagram.undrawn, layout.extent(), version(layout.version));
    let remarks = [
        (overlapping > 0).then(|| {
            format!("{overlapping} fields overlap. Each is drawn where it is declared, one under the other.")
        }),
        (undrawn > 0).then(|| format!("Too many share a byte: {undrawn} are in the table only.")),
        diagram.passed_end().map(|size| {
            format!("Fields reach byte {extent}, but the segment ends at {size}.")
        }),
        diagram.block.filter(|block| block.abi.is_none()).map(|_| {
            format!(
                "The implicit fields do not follow the {version} block, \
                 so no slots are drawn around them."
            )
        }),
        (layout.listed != kernarg_core::Listed::All).then(|| {
            "The text may leave arguments out. What the undescribed bytes hold is unknown.".into()
        }),
        (layout.declared_size.is_none())
            .then(|| "The segment's size is not given. It is drawn to its last field.".into()),
        (layout.preload.is_none() && layout.projected_from.is_none())
            .then(|| "Preload is unknown: no descriptor could be read for this kernel.".into()),
        crate::members::source(layout),
    ];
    crate::projection::remarks(layout).into_iter().chain(remarks.into_iter().flatten()).collect()
}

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
    pub title: String,
    pub about: String,
    pub facts: Vec<(String, String)>,
}

pub fn explain(layout: &Layout, part: &Part, label: &Label) -> Explanation {
    let mut facts = vec![("Bytes".to_string(), position(layout, part))];
    let mut fact = |name: &str, value: &str| facts.push((name.into(), value.into()));
    let (title, about, hidden) = match part.what {
        What::Arg(index) => {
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
        What::Gap(kind @ GapKind::Omitted(slot)) => {
            let hidden = slot.shared_with.unwrap_or(slot.field);
            let about = format!("{} {}", about_gap(kind), hidden.field().about);
            (&label.name, about, Some(hidden))
        }
        What::Gap(kind) => (&label.name, about_gap(kind).into(), None),
    };
    if let Some(hidden) = hidden {
        let (field, other) = (hidden.field(), layout.abi().other());
        fact("Filled by", field.filled_by);
        fact("Listed", field.listed);
        fact(&format!("In v{}", other.version()), &place_in(hidden, other));
    }
    if let Some(sgprs) = layout.preload.and_then(|preload| sgprs(preload, part.offset..part.end()))
    {
        fact("Preloaded", &format!("Into {sgprs}"));
    }
    if part.end() > layout.size() {
        fact("Past the end", &format!("The segment ends at {}", layout.size()));
    }
    if matches!(part.what, What::Arg(index) if !layout.args[index].kind.is_implicit()) {
        facts.extend(crate::members::facts(layout, part));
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
