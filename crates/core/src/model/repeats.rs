//! Names that come more than once.

use alloc::vec::Vec;

use hashbrown::HashMap;

/// Where each of `names` first comes, by the name and by its own place. Names reach kilobytes, so
/// each is hashed once.
pub fn first_places<'a>(
    names: impl ExactSizeIterator<Item = Option<&'a [u8]>>,
) -> (HashMap<&'a [u8], usize>, Vec<usize>) {
    let mut firsts = HashMap::with_capacity(names.len());
    let first = |(place, name): (usize, Option<_>)| {
        name.map_or(place, |name| *firsts.entry(name).or_insert(place))
    };
    let first_of = names.enumerate().map(first).collect();
    (firsts, first_of)
}
