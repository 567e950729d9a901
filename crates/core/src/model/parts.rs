//! Accounts for every byte of a segment: each is in a field, or in one gap with its reason.

use alloc::vec::Vec;

use crate::model::abi::{Abi, Slot};
use crate::model::{Block, Completeness, Layout};

/// Compilers round a segment's size up to whole dwords.
pub(crate) const SIZE_GRANULE: u32 = 4;

/// Why bytes belong to no field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// Skipped to align a field, or to round the segment up.
    Padding,
    /// Bytes of the implicit block that the ABI gives to no field.
    Reserved,
    /// A slot of the implicit block that this kernel does not list.
    Omitted(Slot),
    /// Bytes that neither the metadata nor the ABI explains.
    Undescribed,
}

impl GapKind {
    /// As reports and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Padding => "padding",
            Self::Reserved => "reserved",
            Self::Omitted(_) => "omitted",
            Self::Undescribed => "undescribed",
        }
    }
}

/// Bytes of the segment that belong to no field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    /// From the start of the segment.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
    /// Why they are there.
    pub kind: GapKind,
}

/// A field or a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// From the start of the segment.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
    /// Which field or gap it is.
    pub kind: PartKind,
}

/// A field or a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// An index into [`Layout::args`].
    Arg(usize),
    /// Bytes that belong to no field.
    Gap(GapKind),
}

impl Part {
    /// The offset after its last byte.
    pub fn end(&self) -> u32 {
        self.offset.saturating_add(self.size)
    }
}

/// What a segment's bytes are spent on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// How many arguments the caller passes.
    pub explicit_args: usize,
    /// Their sizes together.
    pub explicit_bytes: u64,
    /// How many runs of padding there are.
    pub padding_gaps: usize,
    /// Their sizes together.
    pub padding_bytes: u32,
    /// Bytes that neither the metadata nor the ABI explains.
    pub undescribed_bytes: u32,
    /// Bytes of implicit fields that are listed and in use.
    pub listed_implicit_bytes: u64,
}

impl Layout {
    /// Every byte below the segment's size that no field claims, in order.
    pub fn gaps(&self) -> Vec<Gap> {
        let size = self.size();
        let mut claimed: Vec<_> = self.args.iter().map(|arg| (arg.offset, arg.end())).collect();
        claimed.retain(|(start, end)| start < end);
        claimed.sort_unstable();

        let mut gaps = Gaps { block: self.block(), slots: Vec::new(), found: Vec::new() };
        let mut position = 0;
        for (start, end) in claimed {
            if self.completeness.has_holes() {
                gaps.push(position, start.min(size), GapKind::Undescribed);
            } else {
                gaps.explain(position, start.min(size), true);
            }
            position = position.max(end);
        }
        if self.completeness != Completeness::All {
            gaps.push(position, size, GapKind::Undescribed);
        } else if position < size && position.checked_next_multiple_of(SIZE_GRANULE) == Some(size) {
            gaps.push(position, size, GapKind::Padding);
        } else {
            gaps.explain(position, size, false);
        }
        gaps.found
    }

    /// Fields and gaps by offset. Fields that overlap, or pass the end, are kept as declared.
    pub fn parts(&self) -> Vec<Part> {
        let fields = self.args.iter().enumerate();
        let fields = fields.map(|(index, arg)| Part {
            offset: arg.offset,
            size: arg.size,
            kind: PartKind::Arg(index),
        });
        let gaps = self.gaps().into_iter();
        let gaps = gaps.map(|gap| Part {
            offset: gap.offset,
            size: gap.size,
            kind: PartKind::Gap(gap.kind),
        });
        let mut parts: Vec<Part> = fields.chain(gaps).collect();
        parts.sort_by_key(|part| part.offset);
        parts
    }

    /// What the segment's bytes are spent on.
    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        for arg in &self.args {
            if !arg.kind.is_implicit() {
                usage.explicit_args += 1;
                usage.explicit_bytes += u64::from(arg.size);
            } else if arg.kind != crate::model::abi::ValueKind::HiddenNone {
                usage.listed_implicit_bytes += u64::from(arg.size);
            }
        }
        for gap in self.gaps() {
            match gap.kind {
                GapKind::Padding => {
                    usage.padding_gaps += 1;
                    usage.padding_bytes += gap.size;
                }
                GapKind::Undescribed => usage.undescribed_bytes += gap.size,
                GapKind::Reserved | GapKind::Omitted(_) => {}
            }
        }
        usage
    }
}

struct Gaps {
    block: Option<Block>,
    /// Filled when first needed: most kernels have no block.
    slots: Vec<Slot>,
    found: Vec<Gap>,
}

impl Gaps {
    fn push(&mut self, start: u32, end: u32, kind: GapKind) {
        if start < end {
            self.found.push(Gap { offset: start, size: end - start, kind });
        }
    }

    /// Splits the unclaimed bytes `start..end` by what the block makes of them.
    fn explain(&mut self, start: u32, end: u32, field_follows: bool) {
        if start >= end {
            return;
        }
        // No alignment puts padding before the first argument.
        let outside =
            if field_follows && start > 0 { GapKind::Padding } else { GapKind::Undescribed };
        let Some(Block { base, size, abi: Some(abi) }) =
            self.block.filter(|block| end > block.base)
        else {
            return self.push(start, end, outside);
        };
        let aligns_block = start.checked_next_multiple_of(Abi::BASE_ALIGN) == Some(base);
        self.push(start, base, if aligns_block { GapKind::Padding } else { outside });

        if self.slots.is_empty() {
            self.slots = abi.slots();
        }
        let block_end = end.min(base + size);
        let mut position = start.max(base);
        for index in 0..self.slots.len() {
            let slot = self.slots[index];
            let slot_start = base.saturating_add(slot.offset).min(block_end).max(position);
            let slot_end =
                base.saturating_add(slot.offset + slot.size).min(block_end).max(position);
            self.push(position, slot_start, GapKind::Reserved);
            self.push(slot_start, slot_end, GapKind::Omitted(slot));
            position = slot_end;
        }
        self.push(position, block_end, GapKind::Reserved);
        self.push(position.max(block_end), end, GapKind::Undescribed);
    }
}
