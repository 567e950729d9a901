//! The processors, and what differs between them outside their encodings.

/// A processor that the interpreter knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    Gfx900,
    Gfx90a,
    Gfx942,
    Gfx1030,
    Gfx1100,
    Gfx1201,
}

impl Chip {
    pub const ALL: [Self; 6] =
        [Self::Gfx900, Self::Gfx90a, Self::Gfx942, Self::Gfx1030, Self::Gfx1100, Self::Gfx1201];

    /// LLVM's name for it.
    pub fn processor(self) -> &'static str {
        ["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"][self as usize]
    }

    pub fn generation(self) -> u32 {
        match self {
            Self::Gfx900 | Self::Gfx90a | Self::Gfx942 => 9,
            Self::Gfx1030 => 10,
            Self::Gfx1100 => 11,
            Self::Gfx1201 => 12,
        }
    }

    pub fn has_wave32(self) -> bool {
        self.generation() >= 10
    }

    pub(super) fn has_accumulators(self) -> bool {
        matches!(self, Self::Gfx90a | Self::Gfx942)
    }

    pub(super) fn preloads_arguments(self) -> bool {
        matches!(self, Self::Gfx90a | Self::Gfx942)
    }

    /// Whether all three work-item ids arrive in `v0`.
    pub(super) fn packs_item_ids(self) -> bool {
        !matches!(self, Self::Gfx900 | Self::Gfx1030)
    }

    /// Whether the chip sets FLAT_SCRATCH. Otherwise the kernel does, from its initial SGPRs.
    pub(super) fn sets_flat_scratch(self) -> bool {
        !matches!(self, Self::Gfx900 | Self::Gfx90a | Self::Gfx1030)
    }

    /// The most scratch that COMPUTE_TMPRING_SIZE can give one wave, in bytes.
    pub(super) fn max_wave_scratch(self) -> u32 {
        let (count_width, granule) = match self.generation() {
            ..=10 => (13, 1024),
            11 => (15, 256),
            _ => (18, 256),
        };
        ((1 << count_width) - 1) * granule
    }

    /// The operand number of M0, which changed places with `null` in gfx11.
    pub(super) fn m0(self) -> u32 {
        if self.generation() >= 11 { 125 } else { 124 }
    }

    /// The operand that reads as 0 and discards what is written. gfx9 leaves its number unused.
    pub(super) fn null(self) -> u32 {
        self.m0() ^ 1
    }
}
