//! From an instruction's first word to its format and opcode.

use super::Chip;
use super::table::bits;

/// An instruction. The words past its end are 0.
pub type Words = [u32; 3];

/// Where VOP2 starts among the VOP3 opcodes. Comparisons start at 0.
pub const VOP2: u32 = 0x100;
pub const VOP2_END: u32 = VOP2 + 0x40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    /// VOP1, VOP2 and VOPC, whose opcodes are numbered as in VOP3.
    ShortVector,
    Vop3,
    Vop3p,
    /// Two vector instructions in one. Its opcode is the first one's.
    Vopd,
    Ds,
    Flat,
    Scratch,
    Global,
    Buffer,
}

impl Format {
    /// The name of its set of opcodes in `opcodes.txt`.
    pub fn opcode_set(self) -> &'static str {
        match self {
            Self::Sop1 => "sop1",
            Self::Sop2 => "sop2",
            Self::Sopc => "sopc",
            Self::Sopk => "sopk",
            Self::Sopp => "sopp",
            Self::Smem => "smem",
            Self::ShortVector | Self::Vop3 => "vop3",
            Self::Vop3p => "vop3p",
            Self::Vopd => "vopd",
            Self::Ds => "ds",
            Self::Flat => "flat",
            Self::Scratch => "scratch",
            Self::Global => "global",
            Self::Buffer => "buffer",
        }
    }
}

pub fn classify(chip: Chip, word: u32) -> Option<(Format, u32)> {
    let generation = chip.generation();
    let vop1 = if generation == 9 { VOP2_END } else { 0x180 };
    let segment =
        |low| [Format::Flat, Format::Scratch, Format::Global].get(bits(word, low, 2) as usize);
    Some(match (generation, word >> 23) {
        (_, 0x000..0x0f8) => (Format::ShortVector, VOP2 + bits(word, 25, 6)),
        (_, 0x0f8..0x0fc) => (Format::ShortVector, bits(word, 17, 8)),
        (_, 0x0fc..0x100) if bits(word, 9, 8) < 0x80 => {
            (Format::ShortVector, vop1 + bits(word, 9, 8))
        }
        (_, 0x100..0x160) => (Format::Sop2, bits(word, 23, 7)),
        (_, 0x160..0x17d) => (Format::Sopk, bits(word, 23, 5)),
        (_, 0x17d) => (Format::Sop1, bits(word, 8, 8)),
        (_, 0x17e) => (Format::Sopc, bits(word, 16, 7)),
        (_, 0x17f) => (Format::Sopp, bits(word, 16, 7)),
        (9, 0x180..0x188) | (10 | 11, 0x1e8..0x1f0) => (Format::Smem, bits(word, 18, 8)),
        (12, 0x1e8..0x1f0) => (Format::Smem, bits(word, 13, 6)),
        (9, 0x1a0..0x1a7) | (10.., 0x1a8..0x1b0) => (Format::Vop3, bits(word, 16, 10)),
        (9, 0x1a7) | (10.., 0x198) => (Format::Vop3p, bits(word, 16, 7)),
        (11.., 0x190..0x198) => (Format::Vopd, bits(word, 22, 4)),
        (9, 0x1b0..0x1b8) => (Format::Ds, bits(word, 17, 8)),
        (10.., 0x1b0..0x1b8) => (Format::Ds, bits(word, 18, 8)),
        (9 | 10, 0x1b8..0x1c0) => (*segment(14)?, bits(word, 18, 7)),
        (11, 0x1b8..0x1c0) => (*segment(16)?, bits(word, 18, 7)),
        (12, 0x1d8..0x1e0) => (*segment(24)?, bits(word, 14, 8)),
        (9..=11, 0x1c0..0x1c8) => (Format::Buffer, bits(word, 18, 8)),
        (12, 0x188..0x190) => (Format::Buffer, bits(word, 14, 8)),
        _ => return None,
    })
}

/// The low `count` bits of `value`, as a signed number.
pub fn signed(value: u32, count: u32) -> i32 {
    (value << (32 - count)) as i32 >> (32 - count)
}
