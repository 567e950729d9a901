//! A one-to-one pairing of two lists, built up in passes from the surest evidence to the weakest.

use alloc::{vec, vec::Vec};
use core::hash::Hash;

use hashbrown::HashMap;

/// Indices into the old list and into the new one.
pub type Sides = [Vec<usize>; 2];

pub struct Matching {
    /// For each side, each member's partner on the other.
    pub partners: [Vec<Option<usize>>; 2],
}

impl Matching {
    pub fn new(old: usize, new: usize) -> Self {
        Self { partners: [vec![None; old], vec![None; new]] }
    }

    pub fn join(&mut self, old: usize, new: usize) {
        self.partners[0][old] = Some(new);
        self.partners[1][new] = Some(old);
    }

    pub fn join_in_order(&mut self, [old, new]: &Sides) {
        old.iter().zip(new).for_each(|(&old, &new)| self.join(old, new));
    }

    /// Joins them if each side has exactly one.
    pub fn join_if_alone(&mut self, sides: &Sides) {
        if let (&[old], &[new]) = (&sides[0][..], &sides[1][..]) {
            self.join(old, new);
        }
    }

    /// Those of `sides` that have no partner yet.
    pub fn single(&self, sides: &Sides) -> Sides {
        [0, 1].map(|side| {
            sides[side].iter().copied().filter(|&at| self.partners[side][at].is_none()).collect()
        })
    }

    /// `sides` in the new order. What went stands after what came before it.
    pub fn pairs(&self, [old, new]: &Sides) -> Vec<(Option<usize>, Option<usize>)> {
        let mut placed: Vec<_> =
            new.iter().map(|&at| (Some(at), (self.partners[1][at], Some(at)))).collect();
        let mut after = None;
        for &at in old {
            match self.partners[0][at] {
                None => placed.push((after, (Some(at), None))),
                Some(partner) if self.partners[1][partner] == Some(at) => after = Some(partner),
                Some(partner) => placed.push((Some(partner), (Some(at), Some(partner)))),
            }
        }
        placed.sort_by_key(|&(place, _)| place);
        placed.into_iter().map(|(_, pair)| pair).collect()
    }
}

/// Splits `sides` by `key(side, index)`, keeping their order. Members with no key are left out.
pub fn groups<K: Hash + Eq, F: Fn(usize, usize) -> Option<K>>(sides: &Sides, key: F) -> Vec<Sides> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Sides>::new());
    for (side, members) in sides.iter().enumerate() {
        for (key, at) in members.iter().filter_map(|&at| Some((key(side, at)?, at))) {
            let place = *places.entry(key).or_insert_with(|| {
                groups.push(Sides::default());
                groups.len() - 1
            });
            groups[place][side].push(at);
        }
    }
    groups
}
