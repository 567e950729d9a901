//! A signature or a `kernelParams` array must have the kernel's explicit arguments, one for one.

use alloc::{format, vec::Vec};
use core::slice;

use super::difference::{Difference, earliest};
use super::item::{self, Item};
use super::{bit_fields, meaning, names};
use crate::model::Layout;

pub fn first_difference(host: &Layout, layout: &Layout) -> Option<Difference> {
    let host: Vec<_> =
        item::of_layout(host).into_iter().map(|own| Item { is_matched: true, ..own }).collect();
    let mut kernel = item::of_layout(layout);
    kernel.retain(|field| !field.kind.is_implicit());
    let moved = names::namesakes(&host, &kernel)
        .into_iter()
        .filter(|(own, theirs)| own.bytes.start != theirs.bytes.start);
    let mut differences: Vec<_> =
        moved.map(|(own, theirs)| Difference::of_pair(own, theirs)).collect();
    differences.extend((0..host.len().max(kernel.len())).find_map(|place| {
        match (host.get(place), kernel.get(place)) {
            (Some(own), Some(theirs)) if own.bytes == theirs.bytes => {
                earliest(Difference::inside(slice::from_ref(own), theirs))
            }
            (Some(own), Some(theirs)) => Some(Difference::of_pair(own, theirs)),
            (Some(own), None) => Some(Difference::extra(own)),
            (None, theirs) => theirs.map(|it| Difference::missing(it, it.bytes.clone(), None)),
        }
    }));
    differences.extend(meaning::differences(&host, &kernel));
    differences.extend(bit_fields::differences(&host, &kernel));
    let first = earliest(differences)?;
    let (passed, taken) = (host.len(), kernel.len());
    let noun = if passed == 1 { "argument" } else { "arguments" };
    let counts = format!("The host passes {passed} {noun}, and the kernel takes {taken}.");
    Some(if passed == taken { first } else { first.adding(&counts) })
}
