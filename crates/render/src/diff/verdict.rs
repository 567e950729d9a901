//! What a comparison means for a launcher, in a headline and a sentence.

use kernarg_core::Layout;
use kernarg_core::abi::{Abi, Hidden, Role};
use kernarg_core::diff::{Class, Comparison};

use super::sides::{Change, Sides, names};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// `None` if nothing differs.
    pub class: Option<Class>,
    pub headline: String,
    pub sentence: String,
}

const MOST_NAMES: usize = 4;

pub fn verdict(old: &Layout, new: &Layout, comparison: &Comparison) -> Verdict {
    let sides = Sides::new(old, new, comparison);
    let class = comparison.class();
    let (headline, sentence) = match class {
        Some(Class::Breaking) => {
            ("The explicit arguments differ, so callers must change.".into(), breaking(&sides))
        }
        Some(Class::Runtime) => {
            let (what, sentence) = implicit(&sides).unwrap_or_else(|| segment(&sides));
            (format!("Same explicit arguments, {what}."), sentence)
        }
        Some(Class::Harmless) => (
            "Same bytes, different names.".into(),
            "Every argument keeps its offset, size and kind; only names or type names differ."
                .into(),
        ),
        None => ("Same layout.".into(), same(&sides)),
    };
    Verdict { class, headline, sentence }
}

fn same(sides: &Sides) -> String {
    match sides.both(|layout| layout.version) {
        [Some(old), Some(new)] if old != new => {
            format!("A launcher writes the same bytes for code object v{old} and v{new}.")
        }
        _ => "A launcher writes the same bytes for both.".into(),
    }
}

/// The first argument that an unchanged caller gets wrong.
fn breaking(sides: &Sides) -> String {
    let first = sides.changes().find(|change| change.pair.class() == Some(Class::Breaking));
    let fault = first.map(|change| {
        let (name, place) = (change.field.name(), change.field.place());
        match change.paired() {
            None if change.old.is_none() => {
                format!("would not pass {name}, which the new kernel expects at {place}")
            }
            None => format!("would pass {name} at {place}, which the new kernel does not take"),
            Some((old, _)) if change.pair.moved => {
                let (name, from) = (old.name(), old.place());
                format!("would put {name} at {from}; the new kernel reads it at {place}")
            }
            Some((old, new)) if change.pair.resized => format!(
                "would give {name} a size of {}; the new kernel reads {} bytes",
                old.arg.size, new.arg.size
            ),
            Some((old, new)) => {
                format!("would pass {name} as {}; the new kernel takes {}", old.kind(), new.kind())
            }
        }
    });
    format!("A launcher for the old layout {}.", fault.unwrap_or_default())
}

fn implicit(sides: &Sides) -> Option<(&'static str, String)> {
    let fields = || {
        let is_used = |change: &Change| change.field.label.role != Some(Role::Unused);
        sides.changes().filter(|change| change.pair.implicit).filter(is_used)
    };
    if let Some(sentence) = misplaced(sides, fields()) {
        return Some(("incompatible implicit block", sentence));
    }
    let [added, removed, changed] = [(false, true), (true, false), (true, true)].map(|has| {
        let fields = fields().filter(|change| (change.old.is_some(), change.new.is_some()) == has);
        Some(names(fields, MOST_NAMES)).filter(|names| !names.is_empty())
    });
    let [old_size, new_size] = sides.both(Layout::size);
    let size = match sides.comparison.resized {
        true => format!(", and the segment is {new_size} bytes, not {old_size}"),
        false => String::new(),
    };
    let (what, need) = (added.map(|names| ("new implicit fields", format!("must fill {names}"))))
        .or(changed.map(|names| ("different implicit fields", format!("must resize {names}"))))
        .or(removed.map(|names| ("fewer implicit fields", format!("need not fill {names}"))))?;
    let group_size = |layout: &Layout| (layout.abi(), layout.find(Hidden::GroupSizeX).is_some());
    let why = match sides.both(group_size) {
        [(Abi::V4, false), (Abi::V5, true)] => {
            " From v5 on, code reads its group size there, not in the dispatch packet."
        }
        _ => "",
    };
    Some((what, format!("A launcher for the new kernel {need}{size}.{why}")))
}

/// A wrong hostcall pointer hangs or faults, so it is the example where there is one.
fn misplaced<'a>(sides: &Sides, fields: impl Iterator<Item = Change<'a>>) -> Option<String> {
    let is_hostcall =
        |change: &Change| change.field.arg.kind.hidden() == Some(Hidden::HostcallBuffer);
    let change = fields.filter(|change| change.pair.moved).min_by_key(|c| !is_hostcall(c))?;
    let (old, new) = change.paired()?;
    let name = if is_hostcall(&change) { "the hostcall pointer".into() } else { new.name() };
    let [from, to] = [old, new].map(|field| match change.changed_slot() {
        true => field.place(),
        false => format!("byte {}", field.arg.offset),
    });
    let (block, kernel) = match sides.both(|layout| (layout.abi(), layout.version)) {
        [(old_abi, Some(old)), (new_abi, Some(new))] if old_abi != new_abi => {
            (format!("v{old}"), format!("this v{new}"))
        }
        _ => ("old".into(), "the new".into()),
    };
    Some(format!(
        "A launcher that fills the {block} block would put {name} at {from}; \
         {kernel} kernel reads it at {to}."
    ))
}

fn segment(sides: &Sides) -> (&'static str, String) {
    let Comparison { resized, realigned, preload_changed, .. } = *sides.comparison;
    let ([old_size, size], [old_align, align]) = (sides.both(Layout::size), sides.aligns());
    let needs: Vec<_> = [
        resized.then(|| format!("hold {size} bytes, not {old_size}")),
        realigned.then(|| format!("be aligned to {align} bytes, not {old_align}")),
    ]
    .into_iter()
    .flatten()
    .collect();
    if !needs.is_empty() {
        let what = if resized { "different segment size" } else { "different segment alignment" };
        (what, format!("The segment that a launcher allocates must {}.", needs.join(", and ")))
    } else if preload_changed {
        let [old, new] = sides.preloads();
        let sentence =
            format!("A launcher writes the same bytes; preload goes from {old} to {new}.");
        ("different preload", sentence)
    } else if let Some(change) = sides.changes().find(|change| change.pair.realigned) {
        let sentence = format!("The runtime must give {} another alignment in LDS.", change.name());
        ("different LDS alignment", sentence)
    } else {
        ("different unused slots", "A launcher need not fill hidden_none.".into())
    }
}
