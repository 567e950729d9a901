//! Which host bytes a region's `map` clauses put on the device, when nothing is there before.

use alloc::vec::Vec;
use core::ops::Range;

/// The bits of an entry in `ArgTypes`, as in LLVM's `omptarget.h`.
pub mod map_type {
    /// Copy to the device before the region.
    pub const TO: u64 = 0x1;
    /// Copy back after the region.
    pub const FROM: u64 = 0x2;
    /// Copy even if it is mapped already.
    pub const ALWAYS: u64 = 0x4;
    /// Unmap it, whatever its reference count.
    pub const DELETE: u64 = 0x8;
    /// The base is the address of a pointer, which on the device must point at the mapped data.
    pub const PTR_AND_OBJ: u64 = 0x10;
    /// The entry is one of the kernel's arguments.
    pub const TARGET_PARAM: u64 = 0x20;
    /// Give the device address back to the caller.
    pub const RETURN_PARAM: u64 = 0x40;
    /// The region gets a copy of its own.
    pub const PRIVATE: u64 = 0x80;
    /// The base is the argument's value, not an address.
    pub const LITERAL: u64 = 0x100;
    /// No clause asked for the mapping.
    pub const IMPLICIT: u64 = 0x200;
    /// Prefer memory that is close to the device.
    pub const CLOSE: u64 = 0x400;
    /// It must be mapped already.
    pub const PRESENT: u64 = 0x1000;
    /// Use the reference count that only the end of a region lowers.
    pub const OMPX_HOLD: u64 = 0x2000;
    /// As `PTR_AND_OBJ`, but it maps neither side, and does nothing unless both are mapped.
    pub const ATTACH: u64 = 0x4000;
    /// An array section with strides.
    pub const NON_CONTIG: u64 = 1 << 44;
    /// The place of the struct's entry, counted from 1.
    pub const MEMBER_OF: u64 = 0xffff << 48;
}
use map_type::*;

const POINTER_SIZE: u64 = 8;

/// One column of `ArgBasePtrs`, `ArgPtrs`, `ArgSizes` and `ArgTypes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapEntry {
    /// The variable's host address, or a literal's value.
    pub base: u64,
    /// The host address of the first mapped byte.
    pub begin: u64,
    /// How many bytes are mapped.
    pub size: i64,
    /// The flags of the mapping.
    pub map_type: u64,
}

/// An entry that cannot be mapped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("map entry {index} (type {map_type:#x}) {cause}")]
#[non_exhaustive]
pub struct MapError {
    /// Its place among the region's map entries.
    pub index: usize,
    /// Its flags.
    pub map_type: u64,
    cause: &'static str,
}

impl MapEntry {
    /// Whether it has any of `bits`.
    pub fn has(&self, bits: u64) -> bool {
        self.map_type & bits != 0
    }

    /// The host bytes that it shares with the device.
    pub fn shared(&self) -> Option<Range<u64>> {
        let is_shared = self.size > 0 && !self.has(LITERAL | PRIVATE | ATTACH);
        is_shared.then(|| self.begin..self.begin.saturating_add_signed(self.size))
    }

    /// The host's pointer whose copy on the device must be redirected.
    pub fn pointer(&self) -> Option<Range<u64>> {
        self.has(PTR_AND_OBJ | ATTACH).then(|| self.base..self.base.saturating_add(POINTER_SIZE))
    }

    fn fault(&self) -> Option<&'static str> {
        const COPIES: u64 = TO | FROM | TARGET_PARAM | PRIVATE | LITERAL;
        const POINTERS: u64 = PTR_AND_OBJ | ATTACH | MEMBER_OF;
        /// These matter only to data that outlives the region.
        const HINTS: u64 = ALWAYS | DELETE | IMPLICIT | CLOSE | OMPX_HOLD;
        let is_copied = self.size > 0 && !self.has(LITERAL | ATTACH);
        Some(if self.has(PRESENT) {
            "must be present, but no data outlives a launch here. Drop the `present` modifier"
        } else if self.has(NON_CONTIG) {
            "is a strided section, which is not supported. Map the whole array"
        } else if self.has(LITERAL) && self.has(PTR_AND_OBJ | ATTACH) {
            "is a lambda's capture, which is not supported. Map the variable itself"
        } else if self.has(PRIVATE) && self.has(PTR_AND_OBJ | ATTACH) {
            "is a private pointer to mapped data, which is not supported. Map the pointer too"
        } else if self.has(!(COPIES | POINTERS | HINTS)) {
            "has a bit that is not supported. Use to, from, tofrom, alloc or firstprivate"
        } else if self.size < 0 || is_copied && self.begin.checked_add_signed(self.size).is_none() {
            "has a size that is negative or too large. Check the section's length"
        } else if is_copied && self.begin == 0 || self.pointer().is_some() && self.base == 0 {
            "has a null address. Point it at the data"
        } else {
            return None;
        })
    }
}

/// The host ranges that each need one allocation, in order. Entries that overlap, as a struct and
/// its members do, share one.
pub fn mapped_ranges(entries: &[MapEntry]) -> Result<Vec<Range<u64>>, MapError> {
    let mut ranges = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        if let Some(cause) = entry.fault() {
            return Err(MapError { index, map_type: entry.map_type, cause });
        }
        ranges.extend(entry.shared());
        ranges.extend(entry.pointer().filter(|_| entry.has(PTR_AND_OBJ)));
    }
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    Ok(ranges)
}
