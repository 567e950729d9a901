//! Which argument of one layout is which of the other.

use alloc::vec::Vec;

use hashbrown::HashMap;
use similar::DiffTag;
use similar::algorithms::{Capture, Compact, Replace, myers};

use super::differ;
use super::matching::{Matching, Sides, groups};
use crate::model::abi::ValueKind;
use crate::model::{Arg, Layout};

pub fn pair(old: &Layout, new: &Layout) -> Vec<(Option<usize>, Option<usize>)> {
    let layouts = [old, new];
    let [explicit, implicit] = [false, true].map(|implicit| {
        layouts.map(|layout| {
            let args = layout.args.iter().enumerate();
            args.filter(|(_, arg)| arg.kind.is_implicit() == implicit).map(|(at, _)| at).collect()
        })
    });
    let mut pairing = Pairing { layouts, matching: Matching::new(old.args.len(), new.args.len()) };

    if !super::list_alike(old, new) && layouts.iter().any(|layout| layout.completeness.has_holes())
    {
        // With arguments missing, a place in the list means nothing.
        pairing.by_name(&explicit);
        let rest = pairing.matching.single(&explicit);
        for group in groups(&rest, |side, at| Some(layouts[side].args[at].offset)) {
            pairing.matching.join_in_order(&group);
        }
    } else {
        pairing.by_name(&explicit);
        if !pairing.in_place(&explicit) {
            pairing.align(&explicit, Likeness::Declaration);
        }
    }
    pairing.by_kind(&implicit);
    [explicit, implicit].iter().flat_map(|sides| pairing.matching.pairs(sides)).collect()
}

struct Pairing<'a> {
    layouts: [&'a Layout; 2],
    matching: Matching,
}

/// What two arguments must share to be aligned.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    /// Size and kind, and the name and type if both layouts give them.
    Declaration,
    /// Size and kind.
    Shape,
}

#[derive(PartialEq, Eq, Hash)]
enum Token<'a> {
    /// Already paired by name, which holds its neighbours in place. The index is the old one.
    Paired(usize),
    Single(u32, &'a ValueKind, Option<&'a str>, Option<&'a str>),
}

impl<'a> Pairing<'a> {
    fn arg(&self, side: usize, at: usize) -> &'a Arg {
        &self.layouts[side].args[at]
    }

    /// Where one side has more of a name, as with `pad`, only alignment can say which is new.
    fn by_name(&mut self, sides: &Sides) {
        for group in groups(sides, |side, at| self.arg(side, at).name.as_deref()) {
            if group[0].len() == group[1].len() {
                self.matching.join_in_order(&group);
            }
        }
    }

    /// Pairs the rest if each has kept its bytes, so that a new name alone never breaks.
    fn in_place(&mut self, sides: &Sides) -> bool {
        let rest = self.matching.single(sides);
        let [old, new] = [0, 1].map(|side| {
            let args = &self.layouts[side].args;
            rest[side].iter().map(move |&at| (args[at].offset, args[at].size, &args[at].kind))
        });
        let is_in_place = old.eq(new);
        if is_in_place {
            self.matching.join_in_order(&rest);
        }
        is_in_place
    }

    /// Pairs what the sequences have in common, then tries each stretch between with less to go on.
    fn align(&mut self, sides: &Sides, likeness: Likeness) {
        let [old, new] = self.tokens(sides, likeness);
        // `capture_diff_slices` would bring every other algorithm into the page.
        let mut hook = Compact::new(Replace::new(Capture::new()), &old, &new);
        let Ok(()) = myers::diff(&mut hook, &old, 0..old.len(), &new, 0..new.len());
        for op in hook.into_inner().into_inner().into_ops() {
            let (tag, old, new) = op.as_tag_tuple();
            let run = self.matching.single(&[sides[0][old].into(), sides[1][new].into()]);
            match (tag, likeness) {
                (DiffTag::Equal, _) => self.matching.join_in_order(&run),
                (DiffTag::Replace, Likeness::Declaration) => self.align(&run, Likeness::Shape),
                (DiffTag::Replace, Likeness::Shape) => self.by_position(&run),
                (DiffTag::Delete | DiffTag::Insert, _) => {}
            }
        }
    }

    /// A number for each argument, equal where they are alike.
    fn tokens(&self, sides: &Sides, likeness: Likeness) -> Sides {
        let both_give = |has: fn(&Arg) -> bool| {
            likeness == Likeness::Declaration
                && self.layouts.iter().all(|layout| layout.explicit_args().any(has))
        };
        let names = both_give(|arg| arg.name.is_some());
        let types = both_give(|arg| arg.type_name.is_some())
            && self.layouts[0].debug_info.types == self.layouts[1].debug_info.types;
        let token = |side: usize, at: usize| match self.matching.partners[side][at] {
            Some(partner) => Token::Paired([at, partner][side]),
            None => {
                let Arg { size, kind, name, type_name, .. } = self.arg(side, at);
                let name = name.as_deref().filter(|_| names);
                Token::Single(*size, kind, name, type_name.as_deref().filter(|_| types))
            }
        };
        let mut numbers = HashMap::new();
        let mut number = |token| {
            let next = numbers.len();
            *numbers.entry(token).or_insert(next)
        };
        [0, 1].map(|side| sides[side].iter().map(|&at| number(token(side, at))).collect())
    }

    /// With another shape and another name too, it is another argument.
    fn by_position(&mut self, [old, new]: &Sides) {
        for (&old, &new) in old.iter().zip(new) {
            if !differ(&self.arg(0, old).name, &self.arg(1, new).name) {
                self.matching.join(old, new);
            }
        }
    }

    /// `hidden_none` is only its slot, so it pairs by its place in the block.
    fn by_kind(&mut self, sides: &Sides) {
        let bases = self.layouts.map(|layout| layout.block().map(|block| block.base));
        let key = |side: usize, at: usize| {
            let arg = self.arg(side, at);
            let slot = bases[side].and_then(|base| arg.offset.checked_sub(base));
            Some((&arg.kind, slot.filter(|_| arg.kind == ValueKind::HiddenNone)))
        };
        groups(sides, key).iter().for_each(|group| self.matching.join_in_order(group));
    }
}
