//! What a comparison means for a launcher, in a headline and a sentence.

use kernarg_core::Layout;
use kernarg_core::abi::{Abi, Hidden, Role};
use kernarg_core::diff::{Class, Comparison};

use super::members::MemberChange;
use super::sides::{Change, Sides, names};
use super::{launch, unseen_note};

/// What a comparison means for a launcher.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// `None` if nothing differs.
    pub class: Option<Class>,
    /// Whether a side is a projection, so that no build is known to be like it.
    pub is_projected: bool,
    /// Who must act, in a few words.
    pub headline: String,
    /// An example of what would go wrong.
    pub sentence: String,
}

const MOST_NAMES: usize = 4;

/// `comparison` is that of `old` and `new`.
pub fn verdict(old: &Layout, new: &Layout, comparison: &Comparison) -> Verdict {
    let sides = Sides::new(old, new, comparison);
    let class = comparison.class();
    let is_projected = old.projected_from.or(new.projected_from).is_some();
    let worst_of_launch =
        comparison.launch.iter().copied().find(|change| Some(change.class()) == class);
    let has = |class| comparison.pairs.iter().any(|pair| pair.class() == Some(class));
    let (headline, mut sentence) = match (class, worst_of_launch.map(launch::consequence)) {
        (Some(Class::Breaking), Some((what, sentence))) if !has(Class::Breaking) => {
            (format!("Callers must change: {what}."), sentence)
        }
        (Some(Class::Breaking), _) => {
            ("The explicit arguments differ, so callers must change.".into(), breaking(&sides))
        }
        (Some(Class::Runtime), of_launch) => {
            let found = implicit(&sides)
                .or_else(|| segment(&sides))
                .or(of_launch)
                .or_else(|| lost_members(&sides));
            let (what, sentence) = found.unwrap_or((
                "different unused slots",
                "A launcher need not fill hidden_none.".into(),
            ));
            (format!("Same explicit arguments, {what}."), sentence)
        }
        (Some(Class::Harmless), Some((_, sentence))) => {
            ("Same bytes, a looser limit.".into(), sentence)
        }
        (Some(Class::Harmless), None) => (
            "Same bytes, different names.".into(),
            "Every argument keeps its offset, size and kind; only names or type names differ."
                .into(),
        ),
        (None, _) if is_projected => {
            ("No difference in the projection.".into(), "That is no verdict on a build.".into())
        }
        (None, _) => ("Same layout.".into(), same(&sides)),
    };
    if is_projected {
        sentence += " A projection is not compiler output: a real recompile can add or drop the whole implicit block.";
    }
    // A verdict that callers need not change rests on what was seen.
    if let Some(note) = unseen_note(comparison.unseen).filter(|_| class < Some(Class::Breaking)) {
        sentence = format!("{sentence} {note}");
    }
    Verdict { class, is_projected, headline, sentence }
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
        let member = change.members().find(|member| member.pair.is_breaking());
        match change.paired() {
            _ if let Some(member) = member => misread_member(member),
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
            Some(_) if change.pair.reinterpreted => {
                let [old, new] = change.type_names();
                format!("would pass {name} as {old}; the new kernel takes {new}")
            }
            Some((old, new)) => {
                format!("would pass {name} as {}; the new kernel takes {}", old.kind(), new.kind())
            }
        }
    });
    format!("A launcher for the old layout {}.", fault.unwrap_or_default())
}

fn misread_member(member: MemberChange) -> String {
    let name = member.name();
    let [from, to] = member
        .places()
        .map(|place| if place.starts_with('+') { place } else { format!("byte {place}") });
    let ([old_size, new_size], unit) = member.sizes();
    let [old_type, new_type] = member.type_names();
    match (&member.pair.old, &member.pair.new) {
        (None, _) => format!("would not set {name}, which the new kernel expects at {to}"),
        (_, None) => format!("would set {name} at {from}, which the new kernel does not take"),
        _ if member.pair.moved => {
            format!("would put {name} at {from}; the new kernel reads it at {to}")
        }
        _ if member.pair.resized => format!(
            "would give {name} a size of {old_size}; the new kernel reads {new_size} {unit}"
        ),
        _ => format!("would set {name} as {old_type}; the new kernel takes {new_type}"),
    }
}

fn lost_members(sides: &Sides) -> Option<(&'static str, String)> {
    let change = sides.changes().find(|change| change.pair.lost_members)?;
    Some((
        "but members are no longer known",
        format!("A change inside {} would go unseen.", change.name()),
    ))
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

fn segment(sides: &Sides) -> Option<(&'static str, String)> {
    let Comparison { resized, realigned, preload_changed, .. } = *sides.comparison;
    let ([old_size, size], [old_align, align]) = (sides.both(Layout::size), sides.aligns());
    let needs: Vec<_> = [
        resized.then(|| format!("hold {size} bytes, not {old_size}")),
        realigned.then(|| format!("be aligned to {align} bytes, not {old_align}")),
    ]
    .into_iter()
    .flatten()
    .collect();
    Some(if !needs.is_empty() {
        let what = if resized { "different segment size" } else { "different segment alignment" };
        (what, format!("The segment that a launcher allocates must {}.", needs.join(", and ")))
    } else if preload_changed {
        let [old, new] = sides.preloads();
        let sentence =
            format!("A launcher writes the same bytes; preload goes from {old} to {new}.");
        ("different preload", sentence)
    } else {
        let change = sides.changes().find(|change| change.pair.realigned)?;
        let sentence = format!("The runtime must give {} another alignment in LDS.", change.name());
        ("different LDS alignment", sentence)
    })
}
