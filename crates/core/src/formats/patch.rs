//! A pasted diff of metadata, as a comparison of before and after.

use alloc::{format, vec::Vec};

use super::SavedObject;
use super::link::{Link, Side};
use crate::analysis::diff::{self, ChangeKind, Item, Terms};
use crate::binary::pasted;
use crate::model::{Cause, Kernel, ObjectInfo};
use crate::types::names::Demangled;

/// The layouts on the two sides of a diff.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Patch {
    /// Before and after. The indices of their code objects run on from one to the other. A change
    /// that cannot be placed is a last code object that is unread.
    pub sides: [Vec<SavedObject>; 2],
}

impl Patch {
    pub(crate) fn read(text: &str) -> Result<Option<Self>, Cause> {
        let Some(diff) = pasted::Diff::read(text)? else { return Ok(None) };
        let mut sides = [Vec::new(), Vec::new()];
        for (side, objects) in diff.sides.into_iter().enumerate() {
            for pasted::Object { mut info, kernels, problem, .. } in objects {
                let when = ["before", "after"][side];
                info.member = Some(info.member.map_or(when.into(), |it| format!("{it}, {when}")));
                let index = sides[0].len() + sides[1].len();
                sides[side].push(SavedObject { index, info, problem, kernels });
            }
        }
        if let Some(&line) = diff.unplaced.iter().min() {
            let message = "the hunk gives too little to place this change. \
                           Make the diff with more context: git diff -U9999";
            let problem = Some(Cause::Syntax { line, message: message.into() }.at(0));
            let index = sides[0].len() + sides[1].len();
            sides[1].push(SavedObject {
                index,
                info: ObjectInfo::default(),
                problem,
                kernels: Vec::new(),
            });
        }
        Ok(Some(Self { sides }))
    }

    /// The first `wanted` kernel that changed, else the first that came or went, else the first.
    pub fn link(&self, wanted: &dyn Fn(&Kernel, &Demangled) -> bool) -> Option<Link> {
        let sides = self.sides.each_ref().map(|objects| named_sides(objects, wanted));
        let [old, new] = sides.each_ref().map(|sides| sides.iter().map(item).collect::<Vec<_>>());
        let rank = |pair: &(Option<usize>, Option<usize>)| match *pair {
            (Some(from), Some(to)) => {
                2 * u8::from(ChangeKind::Kernel.compare(&old[from], &new[to]).class().is_none())
            }
            _ => 1,
        };
        let (from, to) = diff::pair_kernels(&old, &new).into_iter().min_by_key(rank)?;
        let places = [from, to].into_iter().zip(&sides);
        Link::of_sides(places.filter_map(|(at, sides)| Some(sides[at?].0.clone())))
    }
}

fn named_sides(
    objects: &[SavedObject],
    wanted: &dyn Fn(&Kernel, &Demangled) -> bool,
) -> Vec<(Side, Demangled, Terms)> {
    let mut sides = Vec::new();
    for object in objects {
        for kernel in &object.kernels {
            let (mut kernel, demangled) = (kernel.clone(), Demangled::new(&kernel.name));
            demangled.label(&mut kernel.layout);
            if wanted(&kernel, &demangled) {
                let terms = Terms::of(&kernel);
                sides.push((Side::new(kernel, object.info.target.clone()), demangled, terms));
            }
        }
    }
    sides
}

fn item((side, demangled, terms): &(Side, Demangled, Terms)) -> Item<'_> {
    Item::new(side.target.as_deref(), &side.kernel.name, demangled, &side.kernel.layout, terms)
}
