//! The table of a comparison.

use kernarg_core::Layout;
use kernarg_core::diff::{Comparison, Pair};

use super::sides::{Change, Field, Sides, runs};
use crate::describe::Label;
use crate::plain::hex;

/// Stands in a cell that does not apply.
const BLANK: &str = "–";

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The number of a move, from 1 in the order of the pairs; else `+`, `−` or `~`.
    pub mark: String,
    pub change: &'static str,
    /// `None` in a row about the whole segment.
    pub label: Option<Label>,
    pub name: String,
    pub old: String,
    pub new: String,
    pub in_block: String,
    /// Indices into [`Layout::args`]: the first, where the row stands for several.
    pub old_arg: Option<usize>,
    pub new_arg: Option<usize>,
}

/// Explicit arguments in their order, then implicit fields by what happened, then the segment.
pub fn rows(old: &Layout, new: &Layout, comparison: &Comparison) -> Vec<Row> {
    let sides = Sides::new(old, new, comparison);
    let mut changes: Vec<Change> = sides.changes().collect();
    let happening = |change: &Change| (change.new.is_none(), change.old.is_none());
    changes.sort_by_key(|change| change.pair.implicit.then(|| happening(change)));

    let (mut rows, mut moves) = (Vec::new(), 0);
    for alike in changes.chunk_by(|a, b| happening(a) == happening(b)) {
        let (mark, word) = match happening(&alike[0]) {
            (true, _) => ("−", "Removed"),
            (_, true) => ("+", "Added"),
            _ => {
                alike.iter().for_each(|change| rows.extend(of_pair(change, &mut moves)));
                continue;
            }
        };
        let row = |(name, run): (String, &[Change])| Row { name, ..placed(&run[0], mark, word) };
        rows.extend(runs(alike).into_iter().map(row));
    }
    rows.extend(of_segment(&sides));
    rows
}

/// A row that gives the argument's offsets.
fn placed(change: &Change, mark: &str, word: &'static str) -> Row {
    let offset = |field: Option<Field>| field.map_or(BLANK.into(), |field| hex(field.arg.offset));
    let slots = [change.old, change.new].map(|field| field?.in_block);
    let in_block = match slots {
        [Some(old), Some(new)] if old != new => format!("+{old} → +{new}"),
        [Some(slot), _] | [_, Some(slot)] => format!("+{slot}"),
        [None, None] => BLANK.into(),
    };
    Row {
        mark: mark.into(),
        change: word,
        label: Some(change.field.label.clone()),
        name: change.name(),
        old: offset(change.old),
        new: offset(change.new),
        in_block,
        old_arg: change.pair.old,
        new_arg: change.pair.new,
    }
}

fn of_pair(change: &Change, moves: &mut usize) -> Vec<Row> {
    let mut rows = Vec::new();
    if change.pair.moved {
        *moves += 1;
        rows.push(placed(change, &moves.to_string(), "Moved"));
    }
    let mut aspect = |differs: bool, word, value: fn(Field) -> String| {
        if let Some((old, new)) = change.paired().filter(|_| differs) {
            rows.push(Row { old: value(old), new: value(new), ..placed(change, "~", word) });
        }
    };
    aspect(change.pair.resized, "Resized", |field| format!("{} B", field.arg.size));
    aspect(change.pair.rekinded, "Kind", |field| field.kind());
    aspect(change.pair.realigned, "LDS align", |field| {
        format!("{} B", field.arg.pointee_align.unwrap_or_default())
    });
    aspect(change.pair.renamed, "Renamed", |field| field.name());
    aspect(change.pair.retyped, "Type", |field| field.type_name());
    rows
}

fn of_segment(sides: &Sides) -> impl Iterator<Item = Row> {
    let bytes = |values: [u32; 2]| values.map(|value| format!("{value} B"));
    let aspects = [
        (sides.comparison.resized, "segment size", bytes(sides.both(Layout::size))),
        (sides.comparison.realigned, "segment alignment", bytes(sides.aligns())),
        (sides.comparison.preload_changed, "preload SGPRs", sides.preloads()),
    ];
    aspects.into_iter().filter(|(differs, ..)| *differs).map(|(_, name, [old, new])| Row {
        mark: "~".into(),
        change: "Changed",
        label: None,
        name: name.into(),
        old,
        new,
        in_block: BLANK.into(),
        old_arg: None,
        new_arg: None,
    })
}

/// How many arguments moved, changed in place, came, went and stayed. Zeros are left out.
pub fn counts(comparison: &Comparison) -> Vec<(usize, &'static str)> {
    let word = |pair: &Pair| match (pair.old, pair.new) {
        (None, _) => "added",
        (_, None) => "removed",
        _ if pair.moved => "moved",
        _ if pair.is_same() => "same",
        _ => "changed",
    };
    let count = |wanted| comparison.pairs.iter().filter(|pair| word(pair) == wanted).count();
    let counts = ["moved", "changed", "added", "removed", "same"].map(|word| (count(word), word));
    counts.into_iter().filter(|&(count, _)| count > 0).collect()
}
