//! A struct that is the whole segment must set every byte of an argument that the code may load.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use hashbrown::HashSet;

use super::difference::{Difference, earliest};
use super::item::{self, Item, on};
use super::meaning::{self, Class};
use super::{bit_fields, names};
use crate::analysis::check::{Code, Finding, Reads, span};
use crate::model::Layout;
use crate::model::abi::ValueKind;

const MOST_NAMED: usize = 6;

/// Each list is by offset, and has no byte twice.
struct Sides<'a> {
    /// The kernel's fields that mean something, and those that it calls padding.
    fields: Vec<Item<'a>>,
    pads: Vec<Item<'a>>,
    /// What the host sets, and what only takes up room.
    pieces: Vec<Item<'a>>,
    fillers: Vec<Item<'a>>,
    explicit_end: u32,
    reads: &'a Reads,
}

/// The first difference that the kernel would suffer from, and else a warning.
pub fn compare(
    host: &Layout,
    layout: &Layout,
    reads: &Reads,
) -> (Option<Difference>, Option<Finding>) {
    let (mut members, all_fields) = (item::of_layout(host), item::of_layout(layout));
    mark_matched(&mut members, &all_fields);
    let (pads, fields) = in_order(&all_fields)
        .into_iter()
        .partition(|it| *it.kind == ValueKind::HiddenNone || it.is_called_padding());
    let mut sides = Sides {
        fields,
        pads,
        pieces: Vec::new(),
        fillers: Vec::new(),
        explicit_end: layout.explicit_end(),
        reads,
    };
    (sides.fillers, sides.pieces) =
        pieces(&members, &sides.fields).into_iter().partition(Item::is_filler);
    let unread: Vec<_> = sides.pieces.iter().filter(|piece| sides.is_unread(piece)).collect();
    let arguments = || sides.fields.iter().filter(|field| !field.kind.is_implicit());

    // Where several start on one byte, the one that knows both names tells the most.
    let misplaced = names::namesakes(&members, &all_fields)
        .into_iter()
        .filter(|(own, theirs)| !sides.is_in_place(own, theirs));
    let mut differences: Vec<_> =
        misplaced.map(|(own, theirs)| Difference::of_pair(own, theirs)).collect();
    differences.extend(
        arguments()
            .filter(|it| !it.members.is_empty())
            .flat_map(|field| Difference::inside(on(&sides.pieces, &field.bytes), field)),
    );
    differences
        .extend(sides.pieces.iter().filter_map(|piece| sides.stray(piece, !unread.is_empty())));
    differences.extend(meaning::differences(&members, &sides.fields));
    differences.extend(bit_fields::differences(&members, &sides.fields));
    differences.extend(arguments().filter_map(|field| sides.uncovered(field)));

    let (harmful, harmless) = differences.into_iter().partition(|it| reads.may_load(&it.field));
    match earliest(harmful) {
        Some(first) => (Some(sides.with_suspects(sides.with_cause(first))), None),
        None => (
            None,
            earliest(harmless).map(Difference::unread_finding).or_else(|| unread_finding(&unread)),
        ),
    }
}

/// A member that has an argument's name is no filler, and nor is a lone `pad` that is an argument
/// with no name, as a convolution's may be.
fn mark_matched(members: &mut [Item], fields: &[Item]) {
    let matched: HashSet<_> =
        names::namesakes(members, fields).into_iter().map(|(own, _)| own.bytes.clone()).collect();
    let typed: HashSet<_> =
        fields.iter().filter(|it| !it.is_named).map(|it| it.bytes.clone()).collect();
    for own in members {
        let is_value =
            names::may_be_value(&own.name) && !own.is_array() && typed.contains(&own.bytes);
        own.is_matched = is_value || matched.contains(&own.bytes);
    }
}

/// A field that overlaps an earlier one has a finding of its own, and no struct could hold it.
fn in_order<'a>(all: &[Item<'a>]) -> Vec<Item<'a>> {
    let (mut fields, mut end) = (all.to_vec(), 0);
    fields.sort_by_key(|field| field.bytes.start);
    fields.retain(|field| {
        let is_clear = field.bytes.start >= end;
        end = end.max(field.bytes.end);
        is_clear
    });
    fields
}

/// A nested struct gives way to its members, unless it is exactly one argument.
fn pieces<'a>(members: &[Item<'a>], fields: &[Item]) -> Vec<Item<'a>> {
    let mut pieces: Vec<Item> = Vec::new();
    for member in members {
        let is_argument = matches!(on(fields, &member.bytes), [only] if only.bytes == member.bytes);
        for piece in if is_argument || member.is_filler() {
            [member.clone()].into()
        } else {
            member.flattened()
        } {
            match pieces.last_mut().filter(|last| last.bytes.end > piece.bytes.start) {
                // A union is as large as its largest member, and bit-fields run together.
                Some(last) => {
                    let end = last.bytes.end.max(piece.bytes.end);
                    if last.is_filler() || (end > last.bytes.end && !piece.is_filler()) {
                        *last = Item { bytes: last.bytes.clone(), ..piece };
                    }
                    (last.bytes.end, last.of_type) = (end, None);
                }
                None => pieces.push(piece),
            }
        }
    }
    pieces
}

impl Sides<'_> {
    /// Whether the kernel's pads take all of `bytes`.
    fn is_pad(&self, bytes: Range<u32>) -> bool {
        first_hole(&bytes, &self.pads).is_none()
    }

    /// A member with an argument's name is that argument, so it cannot make up its size with filler
    /// or with its neighbour's bytes.
    fn is_in_place(&self, own: &Item, theirs: &Item) -> bool {
        let is_slot = own.is_array() || !own.members.is_empty() || self.is_split(own, theirs);
        let is_first_part =
            on(&self.fillers, &theirs.bytes).is_empty() || !theirs.members.is_empty();
        own.bytes.start == theirs.bytes.start
            && match own.bytes.len().cmp(&theirs.bytes.len()) {
                core::cmp::Ordering::Less => is_first_part,
                core::cmp::Ordering::Equal => true,
                core::cmp::Ordering::Greater => is_slot,
            }
    }

    /// Hand-written metadata declares some pointers and 64-bit integers as a value and a pad.
    fn is_split(&self, own: &Item, first: &Item) -> bool {
        let is_whole = self.is_pad(first.bytes.end..own.bytes.end)
            || self.reads.loads_as_one(&own.bytes) && first.type_name.is_empty();
        own.bytes.start == first.bytes.start
            && is_whole
            && !matches!(meaning::class(own), Some((Class::Float(_), _)))
    }

    /// Whether the kernel never gets a piece, since it has no argument there.
    fn is_unread(&self, piece: &Item) -> bool {
        let is_past = piece.bytes.start >= self.explicit_end;
        let is_for_block = is_past
            && (piece.is_called_implicit()
                || piece.is_matched
                || piece.is_array() && !on(&self.fields, &piece.bytes).is_empty());
        !is_for_block
            && (is_past || on(&self.fields, &piece.bytes).is_empty())
            && (is_past && !on(&self.fields, &piece.bytes).is_empty()
                || !self.reads.surely_loads(&piece.bytes))
    }

    /// A piece must lie in a gap, lie inside one field, or take whole fields. If the struct `has_more`
    /// than the kernel takes, a scalar on two fields is more likely a member that grew.
    fn stray(&self, piece: &Item, has_more: bool) -> Option<Difference> {
        let (touched, Range { start, end }) = (on(&self.fields, &piece.bytes), piece.bytes.clone());
        let (first, last) = touched.first().zip(touched.last())?;
        let is_inside = first.bytes.start <= start && end <= first.bytes.end;
        let is_loose = piece.is_array() || piece.of_type.is_none();
        if is_inside || (first.kind.is_implicit() && (is_loose || !piece.is_called_implicit())) {
            return None;
        }
        let has_no_gap =
            touched.iter().map(|it| it.bytes.len()).sum::<usize>() == piece.bytes.len();
        let may_join = match meaning::class(piece) {
            Some((Class::Float(_), _)) => false,
            Some((Class::Pointer, _)) => touched.iter().all(meaning::is_half),
            _ => !has_more,
        };
        let fits = start == first.bytes.start
            && end >= last.bytes.end
            && (is_loose || (has_no_gap && may_join) || self.is_split(piece, first));
        (!fits).then(|| Difference::of_pair(piece, first))
    }

    /// The first bytes of an argument that the code may load, and the host does not set.
    fn uncovered(&self, field: &Item) -> Option<Difference> {
        let own = on(&self.pieces, &field.bytes);
        let hole_in = |bytes: &Range<u32>| {
            first_hole(bytes, &self.pieces).filter(|hole| self.reads.may_load(hole))
        };
        let (field, hole) = if field.members.is_empty() {
            (
                field.clone(),
                hole_in(&field.bytes).filter(|_| {
                    !could_be_its_members(field, on(&self.pieces, &field.bytes), &self.fillers)
                })?,
            )
        } else {
            field
                .flattened()
                .into_iter()
                .filter(|leaf| !leaf.is_filler())
                .find_map(|leaf| hole_in(&leaf.bytes).map(|hole| (leaf, hole)))?
        };
        Some(match own {
            [only] if only.bytes.start < field.bytes.end && field.bytes.start < only.bytes.end => {
                Difference::of_pair(only, &field)
            }
            _ => Difference::missing(&field, hole.clone(), on(&self.fillers, &hole).first()),
        })
    }

    /// Among values of one size, a member that is too many or missing shows only further on.
    fn with_suspects(&self, first: Difference) -> Difference {
        const MOST: usize = 16;
        let is_proven = |piece: &Item| {
            piece.is_matched
                && on(&self.fields, &piece.bytes)
                    .first()
                    .is_some_and(|field| field.bytes == piece.bytes)
        };
        let earlier = on(&self.pieces, &(0..first.bytes.start))
            .iter()
            .rev()
            .filter(|piece| !is_proven(piece));
        let mut names: Vec<_> = earlier.take(MOST).map(|piece| piece.name.as_str()).collect();
        names.reverse();
        if names.is_empty() {
            return first;
        }
        let sentence = format!(
            "The cause may lie earlier, where no name ties a member to an argument: {}.",
            names.join(", ")
        );
        first.adding(&sentence)
    }

    /// The first difference often follows from an earlier member, which the kernel happens not to mind.
    fn with_cause(&self, first: Difference) -> Difference {
        let Some(field) = on(&self.fields, &first.field).first() else { return first };
        let is_other = |piece: &&Item| Some(&piece.bytes) != first.member.as_ref();
        let before = on(&self.pieces, &(0..field.bytes.start))
            .last()
            .filter(|piece| piece.bytes.end <= field.bytes.start);
        let occupant = on(&self.pieces, &first.field).first().filter(is_other);
        match before.map(|piece| (piece, on(&self.fields, &piece.bytes))) {
            Some((piece, []))
                if piece.bytes.len() == field.bytes.len()
                    && (!piece.is_matched || !is_other(&piece)) =>
            {
                Difference::shifted(piece, field)
            }
            Some((piece, [])) if is_other(&piece) => first.adding(&format!(
                "Before it, {} at {} lies where the kernel has no argument.",
                piece.called(),
                span(&piece.bytes)
            )),
            Some((piece, [theirs, ..]))
                if piece.bytes.end > theirs.bytes.end && !piece.is_array() =>
            {
                first.adding(&format!(
                    "Before it, {} takes {} bytes, where the kernel's {} has {}.",
                    piece.called(),
                    piece.bytes.len(),
                    theirs.name,
                    theirs.bytes.len()
                ))
            }
            _ => match occupant {
                Some(piece) => first.adding(&format!("The host has {} there.", piece.called())),
                None => first,
            },
        }
    }
}

fn unread_finding(unread: &[&Item]) -> Option<Finding> {
    let first = unread.first()?;
    let mut list: Vec<String> = unread
        .iter()
        .take(MOST_NAMED)
        .map(|it| format!("{} at {}", it.called(), span(&it.bytes)))
        .collect();
    list.extend((unread.len() > MOST_NAMED).then(|| format!("{} more", unread.len() - MOST_NAMED)));
    let message = format!(
        "The kernel has no argument where the host puts {}. That is harmless if the struct also serves kernels that take more. Otherwise a member before it is one too many, or this is another build.",
        list.join(", ")
    );
    Some(Finding::new(
        Code::HostUnread,
        Some(first.bytes.clone()),
        format!("The kernel never reads {}", first.name),
        message,
    ))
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

/// Whether what `pieces` leave of a field could be the padding of a struct that is passed by value.
fn could_be_its_members(field: &Item, pieces: &[Item], fillers: &[Item]) -> bool {
    let is_scalar = field.of_type.as_ref().is_some_and(|it| !it.is_opaque());
    let ([first, .., last], ValueKind::ByValue, false) = (pieces, field.kind, is_scalar) else {
        return false;
    };
    let align = pieces.iter().map(|piece| 1 << piece.bytes.len().trailing_zeros().min(4)).max();
    let end = last.bytes.end.checked_next_multiple_of(align.unwrap_or(1));
    let ends_in_filler = first_hole(&(last.bytes.end..field.bytes.end), fillers).is_none();
    first.bytes.start == field.bytes.start && (ends_in_filler || end == Some(field.bytes.end))
}
