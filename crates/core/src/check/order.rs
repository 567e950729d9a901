//! The order of arguments that wastes the fewest bytes.

use alloc::{format, vec::Vec};

use super::fields::known_align;
use super::{Code, Finding, name_at};
use crate::abi::Abi;
use crate::parts::SIZE_GRANULE;
use crate::{Arg, Layout, Listed};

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

pub(super) fn padding(layout: &Layout) -> Option<Finding> {
    if layout.listed != Listed::All {
        return None;
    }
    let args: Vec<&Arg> = layout.explicit_args().collect();
    let (mut fields, mut end, mut first_gap) = (Vec::new(), 0u32, None);
    for arg in &args {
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
