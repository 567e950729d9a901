//! The order of arguments that wastes the fewest bytes.

use alloc::{format, vec::Vec};
use core::ops::Range;

use super::fields::known_align;
use super::{Code, Finding, name_at};
use crate::model::abi::Abi;
use crate::model::parts::SIZE_GRANULE;
use crate::model::{Arg, Completeness, Layout};

/// An order of the explicit arguments that makes the segment smaller.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reordering {
    /// Indices into the fields, in their new order.
    pub order: Vec<usize>,
    /// Where the last field then ends.
    pub end: u32,
    /// How much earlier that is, before a segment's size is rounded.
    pub saved: u32,
}

/// An order of `fields`, each a size and an alignment, that ends sooner than theirs: the most
/// aligned first, and otherwise as they were.
pub fn reordering(fields: &[(u32, u32)]) -> Option<Reordering> {
    let end_of = |order: &[usize]| {
        order.iter().map(|&index| fields[index]).try_fold(0u32, |end, (size, align)| {
            end.checked_next_multiple_of(align.max(1))?.checked_add(size)
        })
    };
    let given: Vec<usize> = (0..fields.len()).collect();
    let class = |index: usize| fields[index].1.max(1).ilog2();
    let mut order = Vec::with_capacity(fields.len());
    for wanted in (0..=given.iter().map(|&index| class(index)).max()?).rev() {
        order.extend(given.iter().filter(|&&index| class(index) == wanted));
    }
    let end = end_of(&order)?;
    let saved = end_of(&given)?.checked_sub(end).filter(|&saved| saved > 0)?;
    Some(Reordering { order, end, saved })
}

/// By how many bytes another order of the explicit arguments would shrink the segment.
pub fn saved_by_reordering(layout: &Layout) -> u32 {
    waste(layout).map_or(0, |waste| waste.saved)
}

/// Padding that another order avoids.
struct Waste {
    first_gap: Range<u32>,
    better: Reordering,
    /// Of the segment, whose size is rounded.
    saved: u32,
}

fn waste(layout: &Layout) -> Option<Waste> {
    if layout.completeness != Completeness::All {
        return None;
    }
    let (mut fields, mut end, mut first_gap) = (Vec::new(), 0u32, None);
    for arg in layout.explicit_args() {
        let align = known_align(arg).unwrap_or_else(|| greatest_align(arg));
        // Offsets that alignment does not explain were chosen by hand, and no order changes them.
        if end.checked_next_multiple_of(align) != Some(arg.offset) {
            return None;
        }
        first_gap = first_gap.or((end < arg.offset).then_some(end..arg.offset));
        end = arg.end();
        fields.push((arg.size, align));
    }
    let first_gap = first_gap?;
    let better = reordering(&fields)?;
    let granule = if layout.block().is_some() { Abi::BASE_ALIGN } else { SIZE_GRANULE };
    let rounded = |end: u32| end.checked_next_multiple_of(granule);
    let saved = Some(rounded(end)? - rounded(better.end)?).filter(|&saved| saved > 0)?;
    Some(Waste { first_gap, better, saved })
}

pub(super) fn padding(layout: &Layout) -> Option<Finding> {
    let Waste { first_gap, better, saved } = waste(layout)?;
    let args: Vec<&Arg> = layout.explicit_args().collect();
    let names: Vec<_> = better.order.iter().map(|&at| name_at(args[at], at)).collect();
    let message = format!(
        "Alignment leaves {} bytes of padding between the arguments, and every launch copies \
         them. This order makes the segment {saved} bytes smaller, if its callers change too: {}.",
        better.saved,
        names.join(", "),
    );
    let title = format!("Reordering would save {saved} bytes");
    Some(Finding::new(Code::Padding, Some(first_gap), title, message))
}

/// A type's alignment divides both its size and its offset. An order that leaves no padding at
/// the greatest such alignment leaves none at the true one.
fn greatest_align(arg: &Arg) -> u32 {
    if arg.size == 0 { 1 } else { 1 << (arg.size | arg.offset).trailing_zeros() }
}
