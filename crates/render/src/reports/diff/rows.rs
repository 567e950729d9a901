//! The table of a comparison.

use kernarg_core::Layout;
use kernarg_core::diff::{Comparison, Pair};

use super::launch;
use super::members::MemberChange;
use super::sides::{Change, Field, Sides, runs};
use crate::escape::plain::{count, hex};
use crate::words::describe::Label;

/// Stands in a cell that does not apply.
const BLANK: &str = "–";

/// A line of the table of a comparison.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The number of a move, from 1 in the order of the pairs, or a range of them; else `+`, `−` or
    /// `~`.
    pub mark: String,
    /// What happened, in a word or two.
    pub change: &'static str,
    /// `None` in a row that is not about one field.
    pub label: Option<Label>,
    /// The field's name.
    pub name: String,
    /// The cell for the old side.
    pub old: String,
    /// The cell for the new side.
    pub new: String,
    /// Its offsets from the start of the implicit block.
    pub in_block: String,
    /// Indices into [`Layout::args`]: the first, where the row stands for several.
    pub old_arg: Option<usize>,
    /// The same on the new side.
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
                for run in alike.chunk_by(|a, b| a.is_carried() && b.is_carried()) {
                    match run {
                        [one] => rows.extend(of_pair(one, &mut moves)),
                        _ => rows.push(of_block(&sides, run, &mut moves)),
                    }
                }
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

/// One row for implicit fields that only moved with their block.
fn of_block(sides: &Sides, run: &[Change], moves: &mut usize) -> Row {
    let mark = format!("{}–{}", *moves + 1, *moves + run.len());
    *moves += run.len();
    let [old, new] = [sides.old.base, sides.new.base].map(|base| base.map_or(BLANK.into(), hex));
    Row {
        name: count(run.len(), "implicit field"),
        label: None,
        old,
        new,
        in_block: "same".into(),
        ..placed(&run[0], &mark, "Moved")
    }
}

fn of_member(member: MemberChange) -> Vec<Row> {
    let row = |mark: &str, word, cells: [String; 2]| {
        let [old, new] = cells.map(|cell| if cell.is_empty() { BLANK.into() } else { cell });
        Row { name: member.name(), old, new, ..placed(&member.argument, mark, word) }
    };
    let (sizes, unit) = member.sizes();
    let sizes = sizes.map(|size| format!("{size} {}", unit.replace("bytes", "B")));
    let pair = member.pair;
    [
        pair.old.is_none().then(|| row("+", "Added", member.hex_places())),
        pair.new.is_none().then(|| row("−", "Removed", member.hex_places())),
        pair.moved.then(|| row("~", "Moved", member.hex_places())),
        pair.resized.then(|| row("~", "Resized", sizes)),
        pair.reinterpreted.then(|| row("~", "Meaning", member.type_names())),
        pair.renamed.then(|| row("~", "Renamed", member.names())),
        pair.retyped.then(|| row("~", "Type", member.type_names())),
    ]
    .into_iter()
    .flatten()
    .collect()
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
    let lost = ["known", "unknown"].map(String::from);
    for (differs, word, [old, new]) in [
        (change.pair.reinterpreted, "Meaning", change.type_names()),
        (change.pair.lost_members, "Members", lost),
    ] {
        rows.extend(differs.then(|| Row { old, new, ..placed(change, "~", word) }));
    }
    rows.extend(change.members().flat_map(of_member));
    rows
}

fn of_segment(sides: &Sides) -> impl Iterator<Item = Row> {
    let bytes = |values: [u32; 2]| values.map(|value| format!("{value} B"));
    let aspects = [
        (sides.comparison.resized, "segment size", bytes(sides.both(Layout::size))),
        (sides.comparison.realigned, "segment alignment", bytes(sides.aligns())),
        (sides.comparison.preload_changed, "preload SGPRs", sides.preloads()),
    ];
    let segment =
        aspects.into_iter().filter_map(|(differs, name, values)| differs.then_some((name, values)));
    let limits = sides.comparison.launch.iter().copied().filter_map(launch::aspect);
    segment.chain(limits).map(|(name, [old, new])| Row {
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
