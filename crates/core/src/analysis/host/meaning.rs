//! Whether the two sides read the same bytes in the same way: as an integer, a float or an address.

use alloc::vec::Vec;

use super::difference::Difference;
use super::item::{Item, on};
use super::names::loose_key;
use crate::model::abi::ValueKind;
use crate::model::ty::{Scalar, Shape};

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Integer,
    Float(Scalar),
    Pointer,
}

/// The class of an item or of its elements, and the size of each. `None` for plain bytes.
pub fn class(item: &Item) -> Option<(Class, u32)> {
    match item.kind {
        ValueKind::GlobalBuffer if item.bytes.len() == 8 => return Some((Class::Pointer, 8)),
        ValueKind::ByValue => {}
        _ => return None,
    }
    let mut element = item.of_type.as_ref()?;
    while let Shape::Array(inner, _) = element.shape() {
        element = inner;
    }
    match element.shape() {
        Shape::Scalar(scalar) if !scalar.is_integer() => {
            Some((Class::Float(*scalar), element.size()))
        }
        Shape::Scalar(_) if element.size() > 1 || !item.is_array() => {
            Some((Class::Integer, element.size()))
        }
        Shape::Pointer(_) if element.size() == 8 => Some((Class::Pointer, 8)),
        _ => None,
    }
}

/// Each of the host's values that lies on a value of another class. `kernel` is in order.
pub fn differences(host: &[Item], kernel: &[Item]) -> Vec<Difference> {
    let [host, kernel] = [host, kernel].map(values);
    let is_credible = credibility(&kernel);
    let host = host.iter().filter(|own| !own.is_filler());
    let pairs = host.flat_map(|own| {
        on(&kernel, &own.bytes)
            .iter()
            .filter(|it| !it.is_called_padding())
            .filter(|it| is_credible(it))
            .map(move |theirs| (own, theirs))
    });
    pairs
        .filter(|(own, theirs)| conflicts(own, theirs) == Some(true))
        .map(|(own, theirs)| Difference::of_meaning(own, theirs))
        .collect()
}

/// Tells whether the class of a kernel's value can be believed. Hand-written metadata often gives
/// every value `.value_type: i32`, floats and pointers too.
pub fn credibility(kernel: &[Item]) -> impl Fn(&Item) -> bool + Copy + use<> {
    let has_floats = kernel
        .iter()
        .any(|it| it.type_name.is_empty() && matches!(class(it), Some((Class::Float(_), _))));
    move |it| {
        has_floats || !it.type_name.is_empty() || !matches!(class(it), Some((Class::Integer, _)))
    }
}

pub fn count_untyped(kernel: &[Item]) -> usize {
    let is_credible = credibility(kernel);
    let is_untyped = |it: &&Item| {
        it.members.is_empty()
            && (it.of_type.as_ref().is_none_or(|it| it.is_opaque()) || !is_credible(it))
    };
    kernel
        .iter()
        .filter(|it| *it.kind == ValueKind::ByValue && !it.is_called_padding())
        .filter(is_untyped)
        .count()
}

/// Leaves by offset. Those that share bytes, as a union's do, may be read either way.
fn values<'a>(items: &[Item<'a>]) -> Vec<Item<'a>> {
    let mut leaves: Vec<_> = items.iter().flat_map(Item::flattened).collect();
    leaves.sort_by_key(|leaf| leaf.bytes.start);
    let mut end = 0;
    let is_alone = |&place: &usize| {
        let bytes = &leaves[place].bytes;
        let is_clear = bytes.start >= end
            && leaves.get(place + 1).is_none_or(|next| next.bytes.start >= bytes.end);
        end = end.max(bytes.end);
        is_clear
    };
    (0..leaves.len()).filter(is_alone).map(|place| leaves[place].clone()).collect()
}

fn conflicts(own: &Item, theirs: &Item) -> Option<bool> {
    let ((own_class, own_size), (their_class, their_size)) = (class(own)?, class(theirs)?);
    let is_one_value =
        own.is_named && theirs.is_named && loose_key(&own.name) == loose_key(&theirs.name);
    let holds_address = |item: &Item| {
        is_one_value || item.mentions("ptr addr pointer") || item.type_name.contains("ptr_t")
    };
    Some(match (own_class, their_class) {
        (Class::Integer, Class::Integer) | (Class::Pointer, Class::Pointer) => false,
        (Class::Float(_), Class::Float(_)) => (own_class, own_size) != (their_class, their_size),
        // Hosts have no small floats, and pass their bits.
        (Class::Integer, Class::Float(_)) => their_size > 2,
        (Class::Float(_), Class::Integer) => {
            own_size > 2 || !theirs.type_name.is_empty() && !is_unsigned(theirs)
        }
        (Class::Float(_), Class::Pointer) | (Class::Pointer, Class::Float(_)) => true,
        // Launchers keep device addresses in unsigned integers, whole or in halves.
        (Class::Integer, Class::Pointer) if own_size == 8 => {
            !holds_address(own) && (!is_unsigned(own) || own.type_name.contains("size"))
        }
        (Class::Integer, Class::Pointer) => !own.is_array() && !is_half(own),
        (Class::Pointer, Class::Integer) => {
            !holds_address(theirs) && !is_half(theirs) && !theirs.type_name.is_empty()
        }
    })
}

fn is_unsigned(item: &Item) -> bool {
    let mut element = item.of_type.as_ref();
    while let Some(Shape::Array(inner, _)) = element.map(|it| it.shape()) {
        element = Some(inner);
    }
    element.is_some_and(|it| *it.shape() == Shape::Scalar(Scalar::Unsigned))
}

/// Whether it is named as half of a 64-bit value is.
pub fn is_half(item: &Item) -> bool {
    let name = item.name.to_lowercase();
    ["lo", "hi", "low", "high", "lower", "upper"].iter().any(|word| {
        name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(word)
            || name.split('_').next() == Some(word)
    })
}
