//! The kernel descriptor (v3 and later) and v2's `amd_kernel_code_t`.

use core::ops::Range;

use crate::source::le;

/// The user SGPRs in the order that they pack from s0, which is the order of their enable bits:
/// the name in assembly directives, and the width.
pub(crate) const USER_SGPRS: [(&str, u32); 7] = [
    ("private_segment_buffer", 4),
    ("dispatch_ptr", 2),
    ("queue_ptr", 2),
    ("kernarg_segment_ptr", 2),
    ("dispatch_id", 2),
    ("flat_scratch_init", 2),
    ("private_segment_size", 1),
];

/// Dwords of the segment that arrive in SGPRs, one each, padding included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Preload {
    /// The byte offset of the first dword.
    pub offset: u32,
    pub dwords: u32,
    pub first_sgpr: u32,
}

impl Preload {
    pub const NONE: Self = Self { offset: 0, dwords: 0, first_sgpr: 0 };

    pub fn bytes(self) -> Range<u32> {
        self.offset..self.offset.saturating_add(self.dwords.saturating_mul(4))
    }

    /// The SGPR that receives the byte at `offset`.
    pub fn sgpr_at(self, offset: u32) -> Option<u32> {
        self.bytes()
            .contains(&offset)
            .then(|| self.first_sgpr.saturating_add((offset - self.offset) / 4))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Descriptor {
    pub group_segment_size: u32,
    pub private_segment_size: u32,
    /// 0 means unspecified.
    pub kernarg_size: u64,
    pub user_sgpr_count: u32,
    /// `kernel_code_properties`: bits 0 to 6 enable the user SGPRs.
    pub properties: u16,
    pub preload_dwords: u32,
    /// In dwords.
    pub preload_offset: u32,
}

impl Descriptor {
    pub(crate) const SIZE: u64 = 64;
    pub(crate) const SIZE_V2: u64 = 256;

    pub(crate) fn parse(bytes: &[u8], processor: &str) -> Self {
        let count_mask = if processor.starts_with("gfx125") { 0x3f } else { 0x1f };
        let preload = le(bytes, 58, 2) as u32;
        Self {
            group_segment_size: le(bytes, 0, 4) as u32,
            private_segment_size: le(bytes, 4, 4) as u32,
            kernarg_size: le(bytes, 8, 4),
            user_sgpr_count: (le(bytes, 52, 4) as u32 >> 1) & count_mask,
            properties: le(bytes, 56, 2) as u16,
            preload_dwords: preload & 0x7f,
            preload_offset: preload >> 7,
        }
    }

    pub(crate) fn parse_v2(bytes: &[u8]) -> Self {
        Self {
            group_segment_size: le(bytes, 64, 4) as u32,
            private_segment_size: le(bytes, 60, 4) as u32,
            kernarg_size: le(bytes, 72, 8),
            user_sgpr_count: (le(bytes, 52, 4) as u32 >> 1) & 0x1f,
            properties: le(bytes, 56, 2) as u16 & 0x7f,
            ..Self::default()
        }
    }

    /// The enabled user SGPRs, each with its name and registers.
    pub fn user_sgprs(&self) -> impl Iterator<Item = (&'static str, Range<u32>)> {
        let enabled =
            USER_SGPRS.iter().enumerate().filter(|(bit, _)| self.properties >> bit & 1 == 1);
        enabled.scan(0, |next, (_, &(name, width))| {
            *next += width;
            Some((name, *next - width..*next))
        })
    }

    /// Preloaded dwords follow the enabled user SGPRs.
    pub fn preload(&self) -> Preload {
        if self.preload_dwords == 0 {
            return Preload::NONE;
        }
        Preload {
            offset: self.preload_offset.saturating_mul(4),
            dwords: self.preload_dwords,
            first_sgpr: self.user_sgprs().last().map_or(0, |(_, registers)| registers.end),
        }
    }
}
