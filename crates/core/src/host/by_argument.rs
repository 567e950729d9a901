//! A signature must have the kernel's explicit arguments, one for one.

use alloc::{format, vec::Vec};

use super::difference::{Difference, earliest};
use super::item;
use crate::Layout;
use crate::signature::Declaration;

pub fn first_difference(function: &Declaration, layout: &Layout) -> Option<Difference> {
    let host = item::of_params(&function.params);
    let mut kernel = item::of_layout(layout);
    kernel.retain(|field| !field.kind.is_implicit());

    let namesakes = item::namesakes(&host, &kernel).into_iter();
    let moved = namesakes.filter(|(own, theirs)| own.bytes.start != theirs.bytes.start);
    let mut differences: Vec<_> =
        moved.map(|(own, theirs)| Difference::of_pair(own, theirs)).collect();
    differences.extend((0..host.len().max(kernel.len())).find_map(|place| {
        match (host.get(place), kernel.get(place)) {
            (Some(own), Some(theirs)) if own.bytes == theirs.bytes => {
                Difference::inside(own, theirs)
            }
            (Some(own), Some(theirs)) => Some(Difference::of_pair(own, theirs)),
            (Some(own), None) => Some(Difference::extra(own)),
            (None, theirs) => theirs.map(|it| Difference::missing(it, it.bytes.clone())),
        }
    }));

    let first = earliest(differences)?;
    let (passed, taken) = (host.len(), kernel.len());
    let noun = if passed == 1 { "argument" } else { "arguments" };
    let counts = format!("The host passes {passed} {noun}, and the kernel takes {taken}.");
    Some(if passed == taken { first } else { first.adding(&counts) })
}
