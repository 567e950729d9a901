//! The kernel descriptor (v3 and later) and v2's `amd_kernel_code_t`.

use core::ops::Range;

use crate::model::{Kernel, le};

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

/// The place in [`USER_SGPRS`] of the segment's address.
const POINTER: usize = 3;

// Offsets in the descriptor. v2 has `RSRC2` and `PROPERTIES` at the same ones.
const GROUP_SEGMENT_SIZE: usize = 0;
const PRIVATE_SEGMENT_SIZE: usize = 4;
const KERNARG_SIZE: usize = 8;
const RSRC2: usize = 52;
const PROPERTIES: usize = 56;
const PRELOAD: usize = 58;
const V2_PRIVATE_SEGMENT_SIZE: usize = 60;
const V2_GROUP_SEGMENT_SIZE: usize = 64;
const V2_KERNARG_SIZE: usize = 72;

/// The count of user SGPRs in `RSRC2`. gfx125x gives it one more bit.
const USER_SGPR_COUNT: u32 = 0x1f << 1;
const WIDE_USER_SGPR_COUNT: u32 = 0x3f << 1;
/// `PRELOAD` has the count of dwords in so many bits, and their offset above them.
const PRELOAD_DWORDS_BITS: u32 = 7;

/// Dwords of the segment that arrive in SGPRs, one each, padding included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Preload {
    /// The byte offset of the first dword.
    pub offset: u32,
    /// How many are preloaded.
    pub dwords: u32,
    /// The SGPR that gets the first.
    pub first_sgpr: u32,
}

impl Preload {
    /// No preload.
    pub const NONE: Self = Self { offset: 0, dwords: 0, first_sgpr: 0 };

    /// The bytes of the segment that are preloaded.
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

/// The parts of a kernel descriptor that bear on a launch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Descriptor {
    /// Bytes of fixed LDS for a workgroup.
    pub group_segment_size: u32,
    /// Bytes of fixed scratch for a work-item.
    pub private_segment_size: u32,
    /// 0 means unspecified.
    pub kernarg_size: u64,
    /// How many user SGPRs it asks for, preloaded ones included.
    pub user_sgpr_count: u32,
    /// `kernel_code_properties`: bits 0 to 6 enable the user SGPRs.
    pub properties: u16,
    /// How many dwords of the segment arrive in SGPRs.
    pub preload_dwords: u32,
    /// In dwords.
    pub preload_offset: u32,
}

impl Descriptor {
    pub(crate) const SIZE: u64 = 64;
    pub(crate) const SIZE_V2: u64 = 256;
    pub(crate) const MAX_PRELOAD_DWORDS: u32 = (1 << PRELOAD_DWORDS_BITS) - 1;
    pub(crate) const MAX_PRELOAD_OFFSET: u32 = u16::MAX as u32 >> PRELOAD_DWORDS_BITS;
    /// Firmware that preloads skips so many bytes at the entry, which other firmware runs.
    pub(crate) const PRELOAD_HEADER: u32 = 256;

    // Bits of `properties`.
    const ENABLE_USER_SGPRS: u16 = (1 << USER_SGPRS.len()) - 1;
    pub(crate) const ENABLE_POINTER: u16 = 1 << POINTER;
    pub(crate) const WAVE32: u16 = 1 << 10;

    pub(crate) fn parse(bytes: &[u8], processor: &str) -> Self {
        let is_wide = processor.starts_with("gfx125");
        let count_mask = if is_wide { WIDE_USER_SGPR_COUNT } else { USER_SGPR_COUNT };
        let preload = le(bytes, PRELOAD, 2) as u32;
        Self {
            group_segment_size: le(bytes, GROUP_SEGMENT_SIZE, 4) as u32,
            private_segment_size: le(bytes, PRIVATE_SEGMENT_SIZE, 4) as u32,
            kernarg_size: le(bytes, KERNARG_SIZE, 4),
            user_sgpr_count: (le(bytes, RSRC2, 4) as u32 & count_mask) >> 1,
            properties: le(bytes, PROPERTIES, 2) as u16,
            preload_dwords: preload & Self::MAX_PRELOAD_DWORDS,
            preload_offset: preload >> PRELOAD_DWORDS_BITS,
        }
    }

    pub(crate) fn parse_v2(bytes: &[u8]) -> Self {
        Self {
            group_segment_size: le(bytes, V2_GROUP_SEGMENT_SIZE, 4) as u32,
            private_segment_size: le(bytes, V2_PRIVATE_SEGMENT_SIZE, 4) as u32,
            kernarg_size: le(bytes, V2_KERNARG_SIZE, 8),
            user_sgpr_count: (le(bytes, RSRC2, 4) as u32 & USER_SGPR_COUNT) >> 1,
            properties: le(bytes, PROPERTIES, 2) as u16 & Self::ENABLE_USER_SGPRS,
            ..Self::default()
        }
    }

    /// Makes the descriptor in `bytes` receive its arguments as this one does.
    pub(crate) fn impose_on(&self, bytes: &mut [u8; Self::SIZE as usize]) {
        let rsrc2 = le(bytes, RSRC2, 4) as u32 & !USER_SGPR_COUNT | self.user_sgpr_count << 1;
        let properties = self.properties & (Self::ENABLE_USER_SGPRS | Self::WAVE32);
        let preload = (self.preload_dwords | self.preload_offset << PRELOAD_DWORDS_BITS) as u16;
        let mut put = |at: usize, value: &[u8]| bytes[at..][..value.len()].copy_from_slice(value);
        put(KERNARG_SIZE, &(self.kernarg_size as u32).to_le_bytes());
        put(RSRC2, &rsrc2.to_le_bytes());
        put(PROPERTIES, &properties.to_le_bytes());
        put(PRELOAD, &preload.to_le_bytes());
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

    pub(crate) fn enabled_sgpr_count(&self) -> u32 {
        self.user_sgprs().last().map_or(0, |(_, registers)| registers.end)
    }

    /// The SGPRs that get the segment's address, if that is enabled.
    pub(crate) fn pointer_sgprs(&self) -> Option<Range<u32>> {
        let (wanted, _) = USER_SGPRS[POINTER];
        self.user_sgprs().find_map(|(name, registers)| (name == wanted).then_some(registers))
    }

    /// Preloaded dwords follow the enabled user SGPRs.
    pub fn preload(&self) -> Preload {
        if self.preload_dwords == 0 {
            return Preload::NONE;
        }
        Preload {
            offset: self.preload_offset.saturating_mul(4),
            dwords: self.preload_dwords,
            first_sgpr: self.enabled_sgpr_count(),
        }
    }
}

/// Where a kernel's descriptor contradicts its metadata. Nothing is set for a sound kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DescriptorMismatch {
    /// The code object has no symbol of the name that the metadata gives.
    pub is_missing: bool,
    /// The descriptor's segment size, if it is not the metadata's. 0 means that it gives none.
    pub kernarg_size: Option<u32>,
    /// The descriptor's count of user SGPRs, if the preloaded dwords pass it.
    pub user_sgpr_count: Option<u32>,
    /// The metadata's `.sgpr_count`, if the preloaded dwords pass it.
    pub sgpr_count: Option<u32>,
}

impl DescriptorMismatch {
    /// The kernel already has its preload.
    pub(crate) fn new(kernel: &Kernel, descriptor: &Descriptor, sgpr_count: Option<u32>) -> Self {
        let size = u32::try_from(descriptor.kernarg_size).unwrap_or(u32::MAX);
        let differs = kernel.layout.declared_size.is_some_and(|own| size != own);
        let preload = kernel.layout.preload.unwrap_or_default();
        let is_passed = |&count: &u32| preload.first_sgpr + preload.dwords > count;
        Self {
            is_missing: false,
            kernarg_size: differs.then_some(size),
            user_sgpr_count: Some(descriptor.user_sgpr_count).filter(is_passed),
            sgpr_count: sgpr_count.filter(is_passed),
        }
    }
}
