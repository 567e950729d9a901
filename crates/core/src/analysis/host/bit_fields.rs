//! Bit-fields that both sides name, and put on different bits.

use alloc::{format, string::String, vec::Vec};

use hashbrown::HashMap;

use super::difference::Difference;
use super::item::Item;
use super::names::loose_key;
use crate::model::ty::{Bits, Type};

/// Where a name comes several times, as in an array of structs, they pair in order.
pub fn differences(host: &[Item], kernel: &[Item]) -> Vec<Difference> {
    let [host, kernel] = [host, kernel].map(by_name);
    let namesakes = kernel.iter().filter_map(|(name, theirs)| Some((host.get(name)?, theirs)));
    let mut pairs: Vec<_> = namesakes
        .filter(|(own, theirs)| own.len() == theirs.len())
        .flat_map(|(own, theirs)| own.iter().zip(theirs))
        .filter(|(own, theirs)| (own.bytes.start, own.bits) != (theirs.bytes.start, theirs.bits))
        .collect();
    pairs.sort_by_key(|(_, theirs)| {
        (theirs.bytes.start, theirs.bits.map(|it| it.first), &theirs.name)
    });
    let differing = |(own, theirs): (&Item, &Item)| {
        Some(Difference::of_bits([own, theirs], [place(own)?, place(theirs)?]))
    };
    pairs.into_iter().filter_map(differing).collect()
}

fn by_name<'a>(items: &[Item<'a>]) -> HashMap<String, Vec<Item<'a>>> {
    let mut found = HashMap::<_, Vec<_>>::new();
    for item in items {
        // The host's own bit-fields come in runs, which have no name in its source.
        let leaves =
            if item.type_name == Type::BIT_FIELDS { item.leaves("") } else { item.flattened() };
        for leaf in leaves.into_iter().filter(|it| it.bits.is_some() && !it.is_filler()) {
            let own_name = leaf.name.rsplit('.').next().unwrap_or_default();
            found.entry(loose_key(own_name)).or_default().push(leaf);
        }
    }
    found
}

fn place(item: &Item) -> Option<String> {
    let Bits { first, count } = item.bits?;
    let noun = if count == 1 { "bit" } else { "bits" };
    Some(format!("{count} {noun} from bit {first} of byte {}", item.bytes.start))
}
