//! A pasted diff of metadata, as a comparison of before and after.

use kernarg_core::diff::{self, Item};
use kernarg_core::link::{Link, Side};
use kernarg_core::names::Demangled;
use kernarg_core::{Kernel, pasted};

use crate::json::SavedObject;

#[non_exhaustive]
pub struct Patch {
    /// Before and after. The indices of their code objects run on from one to the other.
    pub sides: [Vec<SavedObject>; 2],
    /// Names the changes that the comparison cannot show.
    pub warning: Option<String>,
}

impl Patch {
    pub(crate) fn read(text: &str) -> Result<Option<Self>, String> {
        let Some(diff) = pasted::Diff::read(text) else { return Ok(None) };
        let warning = diff.unplaced.iter().min().map(|line| {
            format!(
                "line {line} changes an argument that its hunk gives too little of to place, so \
                 that change is not shown. Make the diff with more context: git diff -U9999"
            )
        });
        let mut sides = [Vec::new(), Vec::new()];
        for (side, objects) in diff.sides.into_iter().enumerate() {
            for pasted::Object { mut info, kernels, problem, .. } in objects {
                let when = ["before", "after"][side];
                info.member = Some(info.member.map_or(when.into(), |it| format!("{it}, {when}")));
                let index = sides[0].len() + sides[1].len();
                sides[side].push(SavedObject { index, info, problem, kernels });
            }
        }
        match warning {
            Some(warning) if sides.iter().all(Vec::is_empty) => Err(warning),
            warning => Ok(Some(Self { sides, warning })),
        }
    }

    /// The first `wanted` kernel that changed, else the first that came or went, else the first.
    pub fn link(&self, wanted: &dyn Fn(&Kernel, &Demangled) -> bool) -> Option<Link> {
        let sides = self.sides.each_ref().map(|objects| named_sides(objects, wanted));
        let [old, new] = sides.each_ref().map(|sides| sides.iter().map(item).collect::<Vec<_>>());
        let rank = |pair: &(Option<usize>, Option<usize>)| match *pair {
            (Some(from), Some(to)) => {
                2 * u8::from(diff::compare(old[from].layout, new[to].layout).class().is_none())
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
) -> Vec<(Side, Demangled)> {
    let mut sides = Vec::new();
    for object in objects {
        for kernel in &object.kernels {
            let (mut kernel, demangled) = (kernel.clone(), Demangled::new(&kernel.name));
            demangled.label(&mut kernel.layout);
            if wanted(&kernel, &demangled) {
                sides.push((Side::new(kernel, object.info.target.clone()), demangled));
            }
        }
    }
    sides
}

fn item((side, demangled): &(Side, Demangled)) -> Item<'_> {
    Item::new(side.target.as_deref(), &side.kernel.name, demangled, &side.kernel.layout)
}
