//! A struct that is the whole segment must set every argument's bytes, however it divides them.

use alloc::vec::Vec;
use core::ops::Range;

use super::difference::{Difference, earliest};
use super::item::{self, Item};
use crate::Layout;
use crate::abi::ValueKind;
use crate::signature::Declaration;

pub fn first_difference(record: &Declaration, layout: &Layout) -> Option<Difference> {
    let (members, all_fields) = (item::of_params(&record.params), item::of_layout(layout));
    let fields = fields(&all_fields);
    let pieces = pieces(&members, &fields);

    // Where several start on one byte, the one that knows both names tells the most.
    let namesakes = item::namesakes(&members, &all_fields).into_iter();
    let misplaced = namesakes.filter(|(own, theirs)| !is_in_place(own, theirs, &pieces));
    let mut differences: Vec<_> =
        misplaced.map(|(own, theirs)| Difference::of_pair(own, theirs)).collect();
    differences.extend(pieces.iter().find_map(|piece| stray(piece, &fields, layout.extent())));
    let mut explicit = fields.iter().filter(|field| !field.kind.is_implicit());
    differences.extend(explicit.find_map(|field| uncovered(field, &pieces)));
    earliest(differences)
}

/// The fields that mean something, by offset. One that overlaps an earlier field has a finding of
/// its own, and no struct could hold it.
fn fields<'a>(all: &[Item<'a>]) -> Vec<Item<'a>> {
    let mut order: Vec<(u64, usize)> =
        all.iter().enumerate().map(|(index, field)| (field.bytes.start.into(), index)).collect();
    order.sort_unstable();
    let (mut fields, mut end) = (Vec::new(), 0);
    for field in order.into_iter().map(|(_, index)| &all[index]) {
        let is_gap = *field.kind == ValueKind::HiddenNone || field.is_called_padding();
        if field.bytes.start >= end && !is_gap {
            fields.push(field.clone());
        }
        end = end.max(field.bytes.end);
    }
    fields
}

/// What the host sets, by offset and with no byte twice. A nested struct gives way to its members,
/// unless it is exactly one argument.
fn pieces<'a>(members: &[Item<'a>], fields: &[Item]) -> Vec<Item<'a>> {
    let mut pieces: Vec<Item> = Vec::new();
    for member in members {
        let is_argument = matches!(on(fields, &member.bytes), [only] if only.bytes == member.bytes);
        let is_whole = is_argument || member.members.is_empty();
        for piece in if is_whole { [member.clone()].into() } else { member.leaves(&member.name) } {
            match pieces.last_mut().filter(|last| last.bytes.end > piece.bytes.start) {
                // A union is as large as its largest member, and bit-fields run together.
                Some(last) if piece.bytes.end > last.bytes.end => {
                    (last.bytes.end, last.type_name) = (piece.bytes.end, piece.type_name);
                }
                Some(_) => {}
                None => pieces.extend((!piece.bytes.is_empty()).then_some(piece)),
            }
        }
    }
    pieces
}

/// Those of `items` that touch `bytes`.
fn on<'i, 'a>(items: &'i [Item<'a>], bytes: &Range<u32>) -> &'i [Item<'a>] {
    let items = &items[items.partition_point(|item| item.bytes.end <= bytes.start)..];
    &items[..items.partition_point(|item| item.bytes.start < bytes.end)]
}

fn is_array(item: &Item) -> bool {
    item.type_name.ends_with(']')
}

/// A member with an argument's name is that argument, so it cannot make up its size with filler or
/// with its neighbour's bytes.
fn is_in_place(own: &Item, theirs: &Item, pieces: &[Item]) -> bool {
    let is_same_size = own.bytes.len() == theirs.bytes.len();
    let is_slot =
        own.bytes.len() > theirs.bytes.len() && (is_array(own) || !own.members.is_empty());
    let is_first_part = own.bytes.len() < theirs.bytes.len()
        && !on(pieces, &theirs.bytes).iter().any(Item::is_filler);
    own.bytes.start == theirs.bytes.start && (is_same_size || is_slot || is_first_part)
}

/// A piece must lie in a gap, lie inside one field, or take whole fields.
fn stray(piece: &Item, fields: &[Item], segment_end: u32) -> Option<Difference> {
    let (touched, Range { start, end }) = (on(fields, &piece.bytes), piece.bytes.clone());
    let Some((first, last)) = touched.first().zip(touched.last()) else {
        return (start >= segment_end && !piece.is_filler()).then(|| Difference::extra(piece));
    };
    if first.bytes == piece.bytes {
        return Difference::inside(piece, first);
    }
    let is_inside = first.bytes.start <= start && end <= first.bytes.end;
    let is_loose = is_array(piece) || piece.is_filler();
    if is_inside || (is_loose && touched.iter().all(|field| field.kind.is_implicit())) {
        return None;
    }
    let has_no_gap = touched.iter().map(|it| it.bytes.len()).sum::<usize>() == piece.bytes.len();
    let fits = start == first.bytes.start && end >= last.bytes.end && (has_no_gap || is_loose);
    (!fits).then(|| Difference::of_pair(piece, first))
}

/// The first bytes of an argument that the host must set and does not.
fn uncovered(field: &Item, pieces: &[Item]) -> Option<Difference> {
    let own = on(pieces, &field.bytes);
    let hole = if !field.members.is_empty() {
        field.leaves("").iter().find_map(|leaf| first_hole(&leaf.bytes, pieces))
    } else {
        first_hole(&field.bytes, pieces).filter(|_| !could_be_its_members(field, own))
    }?;
    Some(match own {
        [only] => Difference::of_pair(only, field),
        _ => Difference::missing(field, hole),
    })
}

fn first_hole(bytes: &Range<u32>, pieces: &[Item]) -> Option<Range<u32>> {
    let mut position = bytes.start;
    for piece in on(pieces, bytes) {
        if piece.bytes.start > position {
            return Some(position..piece.bytes.start);
        }
        position = piece.bytes.end;
    }
    (position < bytes.end).then_some(position..bytes.end)
}

/// Whether the holes between `pieces` could be the padding of a struct that is passed by value.
fn could_be_its_members(field: &Item, pieces: &[Item]) -> bool {
    let ([first, .., last], ValueKind::ByValue) = (pieces, field.kind) else { return false };
    let align = pieces.iter().map(|piece| 1 << piece.bytes.len().trailing_zeros().min(4)).max();
    let end = last.bytes.end.checked_next_multiple_of(align.unwrap_or(1));
    first.bytes.start == field.bytes.start
        && (last.bytes.end == field.bytes.end || end == Some(field.bytes.end))
}
