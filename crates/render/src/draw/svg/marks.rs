//! What a comparison adds to one side's drawing: numbers, signs, and where each field went.

use std::ops::Range;

use kernarg_core::diff::{Comparison, MemberPair, Pair};
use kernarg_core::{Arg, Layout, Member, Part, PartKind};

use crate::escape::plain::hex;

/// What became of each field of one side.
#[derive(Clone, Debug, PartialEq)]
pub struct Marks(Vec<Mark>);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mark {
    pub change: Change,
    /// What could stand at the field's right, the most telling first.
    pub notes: Vec<String>,
    /// The bytes of the segment that its changed members take, by offset.
    pub members: Vec<Range<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    Same,
    /// With the number that it has on both sides.
    Moved(usize),
    Added,
    Removed,
    /// At the same offset, but different.
    Changed,
}

impl Change {
    pub fn class(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Moved(_) => "moved",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
        }
    }

    pub fn sign(self) -> Option<&'static str> {
        match self {
            Self::Added => Some("+"),
            Self::Removed => Some("−"),
            Self::Changed => Some("~"),
            Self::Same | Self::Moved(_) => None,
        }
    }
}

impl Marks {
    /// The marks of the old side and of the new.
    pub fn of(old: &Layout, new: &Layout, comparison: &Comparison) -> [Self; 2] {
        let mark = |change, notes| Mark { change, notes, members: Vec::new() };
        let mut before = vec![mark(Change::Removed, vec!["removed".into()]); old.args.len()];
        let mut after = vec![mark(Change::Added, Vec::new()); new.args.len()];
        let bases = bases([old, new]);
        let mut moved = 0;
        for pair in &comparison.pairs {
            let (Some(a), Some(b)) = (pair.old, pair.new) else { continue };
            let change = if pair.moved {
                moved += 1;
                Change::Moved(moved)
            } else if pair.is_same() {
                Change::Same
            } else {
                Change::Changed
            };
            let args = [&old.args[a], &new.args[b]];
            let [from, to] = places(args, bases);
            before[a] = mark(change, notes(pair, args, format!("to {to}")));
            after[b] = mark(change, notes(pair, args, format!("from {from}")));
            before[a].members = changed_members(pair, args[0], |member| &member.old);
            after[b].members = changed_members(pair, args[1], |member| &member.new);
        }
        [Self(before), Self(after)]
    }

    /// `None` for a gap.
    pub(super) fn of_part(&self, part: &Part) -> Option<&Mark> {
        match part.kind {
            PartKind::Arg(arg) => self.0.get(arg),
            PartKind::Gap(_) => None,
        }
    }
}

pub(super) fn bases(layouts: [&Layout; 2]) -> [Option<u32>; 2] {
    layouts.map(|layout| Some(layout.block()?.base))
}

/// A field's two offsets: within the block if it moved there, else within the segment.
pub(super) fn places(args: [&Arg; 2], bases: [Option<u32>; 2]) -> [String; 2] {
    let in_block = |side: usize| {
        args[side].offset.checked_sub(bases[side]?).filter(|_| args[side].kind.is_implicit())
    };
    match (in_block(0), in_block(1)) {
        (Some(old), Some(new)) if old != new => [old, new].map(|offset| format!("+{offset}")),
        _ => args.map(|arg| hex(arg.offset)),
    }
}

fn changed_members(
    pair: &Pair,
    arg: &Arg,
    side: fn(&MemberPair) -> &Option<Member>,
) -> Vec<Range<u32>> {
    let members = pair.members.iter().filter(|member| member.is_in_segment()).flat_map(side);
    let mut bytes: Vec<_> = members
        .map(|member| {
            arg.offset.saturating_add(member.offset)..arg.offset.saturating_add(member.end())
        })
        .collect();
    bytes.sort_by_key(|bytes| bytes.start);
    bytes
}

fn notes(pair: &Pair, [old, new]: [&Arg; 2], other_place: String) -> Vec<String> {
    let mut facts = Vec::new();
    facts.extend(pair.moved.then_some(other_place));
    facts.extend(pair.resized.then(|| format!("{} → {} B", old.size, new.size)));
    facts.extend(pair.rekinded.then(|| "other kind".into()));
    facts.extend(pair.reinterpreted.then(|| "other type".into()));
    (1..=facts.len()).rev().map(|count| facts[..count].join(", ")).collect()
}
