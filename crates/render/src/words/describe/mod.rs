//! The words for a layout and its parts, the same in every view.

mod explain;
mod instances;
mod label;
pub(crate) mod projection;

use std::ops::Range;

use kernarg_core::names::Demangled;
use kernarg_core::{Layout, Preload};

use crate::escape::plain::{self, count, safe};
pub use explain::{Explanation, explain, place_in, position};
pub use instances::differing_parts;
pub(crate) use label::stem_of_axes;
pub use label::{Label, arg_labels, labels};

pub(crate) const EMPTY: &str = "The segment is empty: this kernel receives no bytes.";
pub(crate) const TYPES_DERIVED: &str = "Types are derived from the mangled name.";

/// The name that the instances of a template share, as `scope::name<…>`.
pub fn family(name: &Demangled) -> String {
    let (scope, own, arguments) = name.split();
    format!("{scope}{own}{}", if arguments.is_empty() { "" } else { "<…>" })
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
pub fn sgprs(preload: Preload, bytes: Range<u32>) -> Option<String> {
    let (start, end) = (bytes.start.max(preload.bytes().start), bytes.end.min(preload.bytes().end));
    let (first, last) =
        (preload.sgpr_at(start)?, preload.sgpr_at(end.checked_sub(1).filter(|_| start < end)?)?);
    Some(if first == last { format!("s{first}") } else { format!("s{first}–s{last}") })
}

/// [`sgprs`], under the layout's own preload.
pub(crate) fn preloaded_into(layout: &Layout, bytes: Range<u32>) -> Option<String> {
    sgprs(layout.preload?, bytes)
}

/// The segment's size and what it is spent on, then a line for any preload.
pub(crate) fn summary(layout: &Layout) -> String {
    let usage = layout.usage();
    let size = layout.declared_size.map_or("Size unknown".into(), |size| plain::bytes(size.into()));
    let align = layout.align.map(|align| format!(", align {align}")).unwrap_or_default();
    let arguments = count(usage.explicit_args, "argument");
    let shares = [
        (usage.explicit_bytes, format!("in {arguments}")),
        (usage.padding_bytes.into(), "padding".into()),
        (layout.block().map_or(0, |block| block.size.into()), "implicit".into()),
        (usage.undescribed_bytes.into(), "undescribed".into()),
    ];
    let shares = shares.into_iter().filter(|&(bytes, _)| bytes > 0);
    let shares: Vec<_> = shares.map(|(bytes, what)| format!("{bytes} {what}")).collect();
    let mut text = format!("{size}{align}");
    if !shares.is_empty() {
        text += &format!(": {}", shares.join(", "));
    }
    if let Some(preload) = layout.preload
        && let Some(sgprs) = sgprs(preload, preload.bytes())
    {
        let bytes = preload.bytes();
        text += &format!("\nBytes {}–{} are preloaded into {sgprs}", bytes.start, bytes.end - 1);
    }
    text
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
