//! The operands and modifiers of a vector instruction, from any of its encodings.

use super::table::{Function, Kind, bit, bits};
use super::wave::{FIRST_VGPR, LITERAL, VCC};

// Values of the first source that announce a second word.
pub const SDWA: u32 = 249;
pub const DPP: u32 = 250;

// Where each short encoding starts among the VOP3 opcodes. Comparisons start at 0.
pub const VOP2: u32 = 0x100;
pub const VOP1: u32 = 0x140;

// The instructions whose literal is the multiplier, and the addend.
pub const MULTIPLY_BY_LITERAL: u32 = 0x117;
pub const ADD_LITERAL: u32 = 0x118;

/// From this opcode on, a 16-bit result leaves the other half of its register alone.
const FIRST_WITH_OP_SEL: u32 = 0x1f1;

/// Some bits of a register.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u32,
    pub width: u32,
    pub is_signed: bool,
}

impl Part {
    pub fn half(is_high: bool) -> Self {
        Self { offset: 16 * u32::from(is_high), width: 16, is_signed: false }
    }

    fn sdwa(select: u32, is_signed: bool) -> Option<Self> {
        match select {
            0..4 => Some(Self { offset: 8 * select, width: 8, is_signed }),
            4..6 => Some(Self { is_signed, ..Self::half(select == 5) }),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Source {
    pub operand: u32,
    pub part: Option<Part>,
    pub abs: bool,
    pub neg: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Operands {
    pub sources: [Source; 3],
    pub destination: u32,
    /// The SGPR pair that takes carries or the results of a comparison.
    pub mask_destination: u32,
    pub part: Option<Part>,
    /// Whether the bits outside `part` keep their values.
    pub preserves: bool,
    pub clamp: bool,
    pub omod: u32,
    /// The second word of a DPP instruction.
    pub dpp: Option<u32>,
}

impl Operands {
    pub fn has_modifiers(&self) -> bool {
        let is_modified = |source: &Source| source.abs || source.neg || source.part.is_some();
        self.sources.iter().any(is_modified)
            || self.part.is_some()
            || self.dpp.is_some()
            || self.clamp
    }

    /// From VOP1, VOP2 or VOPC.
    pub fn short(code: u32, [word, extra]: [u32; 2], kinds: &[Kind]) -> Self {
        let (first, second) = (bits(word, 0, 9), FIRST_VGPR + bits(word, 9, 8));
        let destination = bits(word, 17, 8);
        let numbers = match code {
            MULTIPLY_BY_LITERAL => [first, LITERAL, second],
            ADD_LITERAL => [first, second, LITERAL],
            _ if kinds.get(2) == Some(&Kind::Flag) => [first, second, VCC],
            _ => [first, second, FIRST_VGPR + destination],
        };
        let sources = numbers.map(|operand| Source { operand, ..Source::default() });
        let mut operands = Self { sources, destination, mask_destination: VCC, ..Self::default() };
        match first {
            SDWA => operands.add_sdwa(extra, code < VOP2),
            DPP => operands.add_dpp(extra),
            _ => {}
        }
        operands
    }

    fn add_sdwa(&mut self, word: u32, is_comparison: bool) {
        self.sources[0].operand = FIRST_VGPR + bits(word, 0, 8);
        for (source, low) in self.sources.iter_mut().zip([16, 24]) {
            source.part = Part::sdwa(bits(word, low, 3), bit(word, low + 3));
            source.neg = bit(word, low + 4);
            source.abs = bit(word, low + 5);
            if bit(word, low + 7) {
                source.operand %= FIRST_VGPR;
            }
        }
        if !is_comparison {
            self.part = Part::sdwa(bits(word, 8, 3), bit(word, 11));
            self.preserves = bit(word, 12);
            self.clamp = bit(word, 13);
            self.omod = bits(word, 14, 2);
        } else if bit(word, 15) {
            self.mask_destination = bits(word, 8, 7);
        }
    }

    fn add_dpp(&mut self, word: u32) {
        self.dpp = Some(word);
        self.sources[0].operand = FIRST_VGPR + bits(word, 0, 8);
        for (source, low) in self.sources.iter_mut().zip([20, 22]) {
            source.neg = bit(word, low);
            source.abs = bit(word, low + 1);
        }
    }

    /// From VOP3, with no regard to `op_sel`.
    pub fn long([word, extra]: [u32; 2]) -> Self {
        Self {
            sources: [0, 1, 2].map(|index| Source {
                operand: bits(extra, 9 * index, 9),
                part: None,
                abs: bit(word, 8 + index),
                neg: bit(extra, 29 + index),
            }),
            destination: bits(word, 0, 8),
            mask_destination: bits(word, 0, 7),
            clamp: bit(word, 15),
            omod: bits(extra, 27, 2),
            ..Self::default()
        }
    }

    /// From VOP3, for arithmetic. `None` if `op_sel` is set where it has no meaning.
    pub fn long_for(code: u32, words: [u32; 2], function: &Function) -> Option<Self> {
        let mut operands = Self::long(words);
        if function.has_flag {
            // The carry's register takes the place of `abs` and `op_sel`.
            operands.mask_destination = bits(words[0], 8, 7);
            operands.sources.iter_mut().for_each(|source| source.abs = false);
            return Some(operands);
        }
        if code < VOP1 && function.sources.get(2).is_some_and(|&kind| kind != Kind::Flag) {
            operands.sources[2].operand = FIRST_VGPR + operands.destination;
        }
        let op_sel = bits(words[0], 11, 4);
        if code < FIRST_WITH_OP_SEL {
            return (op_sel == 0).then_some(operands);
        }
        let mut used = 0;
        for (index, kind) in (0..).zip(function.sources) {
            if kind.width() == 16 {
                operands.sources[index as usize].part = Some(Part::half(bit(op_sel, index)));
                used |= 1 << index;
            }
        }
        if function.result.width() == 16 {
            operands.part = Some(Part::half(bit(op_sel, 3)));
            operands.preserves = true;
            used |= 1 << 3;
        }
        (op_sel & !used == 0).then_some(operands)
    }
}
