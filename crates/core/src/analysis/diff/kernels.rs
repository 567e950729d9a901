//! Which kernel of one input is which of the other.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::matching::{Matching, Sides, groups};
use super::{LaunchChange, Terms, instances};
use crate::model::{Layout, target};
use crate::types::names::Demangled;

/// A kernel of an input. It borrows its parts, so that many items can share them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Item<'a> {
    /// Its code object's target, if that is known.
    pub target: Option<&'a str>,
    /// The metadata's own name.
    pub name: &'a str,
    /// Its name as people read it.
    pub demangled: &'a Demangled,
    /// What is compared.
    pub layout: &'a Layout,
    /// What it asks of a launch.
    pub terms: &'a Terms,
}

impl<'a> Item<'a> {
    /// `name` is the metadata's own.
    pub fn new(
        target: Option<&'a str>,
        name: &'a str,
        demangled: &'a Demangled,
        layout: &'a Layout,
        terms: &'a Terms,
    ) -> Self {
        Self { target, name, demangled, layout, terms }
    }

    pub(super) fn limit_changes(&self, new: &Self) -> Vec<LaunchChange> {
        Terms::changes([self.terms, new.terms], [self.layout.version, new.layout.version])
    }

    /// All that differs beside the segment, from a kernel that [`pair_kernels`] found for it.
    pub(super) fn launch_changes(&self, new: &Self) -> Vec<LaunchChange> {
        // Names reach kilobytes, and equal ones mostly share their bytes.
        let identity = if core::ptr::eq(self.name, new.name) || self.name == new.name {
            self.terms.has_other_symbol(new.terms).then_some(LaunchChange::Symbol)
        } else if self.demangled.name == new.demangled.name {
            Some(LaunchChange::Symbol)
        } else {
            Some(LaunchChange::Instance)
        };
        identity.into_iter().chain(self.limit_changes(new)).collect()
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
        matching.join_if_alone(&group);
    }
    let rest = matching.single(&firsts);
    if let (&[old], &[new]) = (&rest[0][..], &rest[1][..])
        && (target(0, old).is_none() || target(1, new).is_none())
    {
        matching.join(old, new);
    }
    matching.pairs(&firsts)
}

/// Pairs kernels within paired targets: by symbol, then by demangled name without parameters, then
/// an instance of a template that went with one that came.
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
    let mut numbers = NameNumbers::default();
    let names: Sides = items.map(|items| items.iter().map(|item| numbers.of(item.name)).collect());
    let key = |side: usize, at: usize| (place(side, at), names[side][at], side, at);
    let mut keys: Vec<_> =
        (0..2).flat_map(|side| all[side].iter().map(move |&at| key(side, at))).collect();
    keys.sort_unstable();
    let mut group = Sides::default();
    for namesakes in keys.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        group.iter_mut().for_each(Vec::clear);
        namesakes.iter().for_each(|&(.., side, at)| group[side].push(at));
        if group.iter().any(Vec::is_empty) {
            renamed.iter_mut().zip(&group).for_each(|(all, more)| all.extend(more));
        } else {
            join_namesakes(&mut matching, items, &group);
        }
    }
    renamed.iter_mut().for_each(|side| side.sort_unstable());
    let readable = |side, at| Some((place(side, at), &items[side][at].demangled.name));
    let mut lone = Vec::new();
    for group in groups(&renamed, readable) {
        if group.iter().any(Vec::is_empty) {
            lone.push(group);
        } else {
            join_namesakes(&mut matching, items, &group);
        }
    }
    // Each of `lone` holds the copies of one instance, on one side.
    let of_side: Sides =
        [0, 1].map(|side| (0..lone.len()).filter(|&at| !lone[at][side].is_empty()).collect());
    let name = |side: usize, at: usize| items[side][lone[at][side][0]].demangled;
    let template = |side: usize, at: usize| {
        let (scope, own, arguments) = name(side, at).split();
        (!arguments.is_empty()).then(|| (place(side, lone[at][side][0]), scope, own))
    };
    for family in
        groups(&of_side, template).iter().filter(|family| !family.iter().any(Vec::is_empty))
    {
        let [old, new] = [0, 1]
            .map(|side| family[side].iter().map(|&at| &*name(side, at).name).collect::<Vec<_>>());
        for (old, new) in instances::pair([&old, &new]) {
            join_namesakes(
                &mut matching,
                items,
                &[lone[family[0][old]][0].clone(), lone[family[1][new]][1].clone()],
            );
        }
    }
    matching.pairs(&all)
}

/// Numbers names from 0. A library's copies of a name share their bytes, so most are told by their
/// address.
#[derive(Default)]
pub(super) struct NameNumbers<'a> {
    by_address: HashMap<*const str, usize>,
    by_text: HashMap<&'a str, usize>,
}

impl<'a> NameNumbers<'a> {
    pub fn of(&mut self, name: &'a str) -> usize {
        let next = self.by_text.len();
        *self.by_address.entry(name).or_insert_with(|| *self.by_text.entry(name).or_insert(next))
    }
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
