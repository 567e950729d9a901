//! Which kernel of one input is which of the other.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::matching::{Matching, Sides, groups};
use crate::names::Demangled;
use crate::{Layout, target};

/// A kernel of an input. It borrows its parts, so that many items can share them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Item<'a> {
    pub target: Option<&'a str>,
    /// The metadata's own name.
    pub name: &'a str,
    pub demangled: &'a Demangled,
    pub layout: &'a Layout,
}

impl<'a> Item<'a> {
    pub fn new(
        target: Option<&'a str>,
        name: &'a str,
        demangled: &'a Demangled,
        layout: &'a Layout,
    ) -> Self {
        Self { target, name, demangled, layout }
    }
}

/// Pairs targets by id. Of the rest, one pairs with the only other that has its processor, and an
/// unknown one with the only other left. Each target is given as the index of its first item.
pub fn pair_targets(old: &[Item], new: &[Item]) -> Vec<(Option<usize>, Option<usize>)> {
    let items = [old, new];
    let firsts: Sides = items.map(|items| {
        let mut seen = HashSet::new();
        (0..items.len()).filter(|&at| seen.insert(items[at].target)).collect()
    });
    let target = |side: usize, at: usize| items[side][at].target;
    let mut matching = Matching::new(old.len(), new.len());
    for group in groups(&firsts, |side, at| Some(target(side, at))) {
        matching.join_in_order(&group);
    }
    let processor = |side, at| target(side, at).map(target::processor);
    for group in groups(&matching.single(&firsts), processor) {
        if let ([old], [new]) = (&group[0][..], &group[1][..]) {
            matching.join(*old, *new);
        }
    }
    let rest = matching.single(&firsts);
    if let (&[old], &[new]) = (&rest[0][..], &rest[1][..])
        && (target(0, old).is_none() || target(1, new).is_none())
    {
        matching.join(old, new);
    }
    matching.pairs(&firsts)
}

/// Pairs kernels within paired targets: by symbol, then by demangled name without parameters.
///
/// Libraries hold a kernel once for each file that uses it. A spare copy shares the partner of its
/// twin, so an index can appear more than once.
pub fn pair_kernels(old: &[Item], new: &[Item]) -> Vec<(Option<usize>, Option<usize>)> {
    let items = [old, new];
    let mut places = [HashMap::new(), HashMap::new()];
    for (place, (from, to)) in pair_targets(old, new).into_iter().enumerate() {
        places[0].extend(from.map(|at| (old[at].target, place)));
        places[1].extend(to.map(|at| (new[at].target, place)));
    }
    let place = |side: usize, at: usize| places[side][&items[side][at].target];
    let all: Sides = items.map(|items| (0..items.len()).collect());
    let mut matching = Matching::new(old.len(), new.len());

    let mut renamed = Sides::default();
    for group in groups(&all, |side, at| Some((place(side, at), items[side][at].name))) {
        if group.iter().any(Vec::is_empty) {
            renamed.iter_mut().zip(group).for_each(|(all, more)| all.extend(more));
        } else {
            join_namesakes(&mut matching, items, &group);
        }
    }
    renamed.iter_mut().for_each(|side| side.sort_unstable());
    let readable = |side, at| Some((place(side, at), &items[side][at].demangled.name));
    for group in groups(&renamed, readable) {
        join_namesakes(&mut matching, items, &group);
    }
    matching.pairs(&all)
}

/// In order. Where some came or went, order says little, so equal layouts pair first.
fn join_namesakes(matching: &mut Matching, items: [&[Item]; 2], group: &Sides) {
    if group[0].len() == group[1].len() || group.iter().any(Vec::is_empty) {
        return matching.join_in_order(group);
    }
    let twins = |side: usize, at: usize| Some((side, items[side][at].name, items[side][at].layout));
    let twins: Vec<Sides> = groups(group, twins);
    let mut distinct = Sides::default();
    for (side, firsts) in distinct.iter_mut().enumerate() {
        firsts.extend(twins.iter().filter_map(|twins| twins[side].first()));
    }
    for alike in groups(&distinct, |side, at| Some(items[side][at].layout)) {
        matching.join_in_order(&alike);
    }
    matching.join_in_order(&matching.single(&distinct));
    for (side, copies) in twins.iter().flat_map(|twins| twins.iter().enumerate()) {
        for &copy in copies.iter().skip(1) {
            matching.partners[side][copy] = matching.partners[side][copies[0]];
        }
    }
}
