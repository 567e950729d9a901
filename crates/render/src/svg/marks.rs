//! What a comparison adds to one side's drawing: numbers, signs, and where each field went.

use kernarg_core::diff::{Comparison, Pair};
use kernarg_core::{Arg, Layout, Part, What};

use crate::plain::hex;

/// What became of each field of one side.
#[derive(Clone, Debug, PartialEq)]
pub struct Marks(Vec<Mark>);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mark {
    pub change: Change,
    /// What could stand at the field's right, the most telling first.
    pub notes: Vec<String>,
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
        let mark = |change, notes| Mark { change, notes };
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
        }
        [Self(before), Self(after)]
    }

    /// `None` for a gap.
    pub(super) fn of_part(&self, part: &Part) -> Option<&Mark> {
        match part.what {
            What::Arg(arg) => self.0.get(arg),
            What::Gap(_) => None,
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

fn notes(pair: &Pair, [old, new]: [&Arg; 2], other_place: String) -> Vec<String> {
    let mut facts = Vec::new();
    facts.extend(pair.moved.then_some(other_place));
    facts.extend(pair.resized.then(|| format!("{} → {} B", old.size, new.size)));
    facts.extend(pair.rekinded.then(|| "other kind".into()));
    (1..=facts.len()).rev().map(|count| facts[..count].join(", ")).collect()
}
