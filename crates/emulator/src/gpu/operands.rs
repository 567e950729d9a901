//! The operands and modifiers of a vector instruction, from any of its encodings.

use super::Chip;
use super::format::{VOP2, VOP2_END, Words};
use super::table::{Function, Kind, bit, bits};
use super::wave::{FIRST_VGPR, LITERAL, VCC};

// Values of the first source that announce one more word.
const DPP8: u32 = 233;
const DPP8_FETCHING_INACTIVE: u32 = 234;
const SDWA: u32 = 249;
const DPP: u32 = 250;

/// On gfx9, from this opcode on, a 16-bit result leaves the other half of its register alone.
const FIRST_WITH_OP_SEL: u32 = 0x1f1;

pub fn announces_word(source: u32) -> bool {
    matches!(source, DPP8 | DPP8_FETCHING_INACTIVE | SDWA | DPP | LITERAL)
}

/// Which source of an instruction such as `v_fmamk_f32` is always a literal.
pub fn constant_source(name: &str) -> Option<usize> {
    let (stem, _) = name.rsplit_once('_')?;
    let (_, verb) = stem.rsplit_once('_')?;
    match verb {
        "madmk" | "fmamk" => Some(1),
        "madak" | "fmaak" => Some(2),
        _ => None,
    }
}

/// Puts that literal among the operands that the instruction encodes.
pub fn with_constant(name: &str, [first, second, third]: [u32; 3]) -> [u32; 3] {
    match constant_source(name) {
        Some(1) => [first, LITERAL, second],
        Some(_) => [first, second, LITERAL],
        None => [first, second, third],
    }
}

/// The types that an instruction reads and writes.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    pub sources: &'a [Kind],
    pub result: Kind,
    pub has_flag: bool,
}

impl Signature<'_> {
    pub const MOVE: Self = Self { sources: &[], result: Kind::Unsigned(32), has_flag: false };
}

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
    /// The SGPRs that take carries or the results of a comparison.
    pub mask_destination: u32,
    pub part: Option<Part>,
    /// Whether the bits outside `part` keep their values.
    pub preserves: bool,
    pub clamp: bool,
    pub omod: u32,
    /// The last word of a DPP instruction.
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

    /// With the third source that a short encoding implies.
    fn implied(name: &str, [first, second]: [u32; 2], destination: u32, kinds: &[Kind]) -> Self {
        let third = if kinds.get(2) == Some(&Kind::Flag) { VCC } else { FIRST_VGPR + destination };
        let numbers = with_constant(name, [first, FIRST_VGPR + second, third]);
        let sources = numbers.map(|operand| Source { operand, ..Source::default() });
        Self { sources, destination, mask_destination: VCC, ..Self::default() }
    }

    /// From VOP1, VOP2 or VOPC.
    pub fn short(chip: Chip, code: u32, name: &str, words: Words, signature: Signature) -> Self {
        let [word, extra, _] = words;
        let numbers = [bits(word, 0, 9), bits(word, 9, 8)];
        let mut operands = Self::implied(name, numbers, bits(word, 17, 8), signature.sources);
        if chip.generation() >= 10 && signature.result.width() == 16 {
            operands.write_half(false);
        }
        match numbers[0] {
            SDWA if chip.generation() <= 10 => operands.add_sdwa(extra, code < VOP2),
            DPP => operands.add_dpp(extra),
            _ => {}
        }
        if chip.generation() >= 11 {
            operands.select_halves_by_number(signature);
        }
        operands
    }

    /// From one half of VOPD.
    pub fn dual(name: &str, [word, extra, _]: Words, is_second: bool, function: &Function) -> Self {
        let first_destination = bits(extra, 24, 8);
        // One destination is even and the other odd, so the second has no lowest bit of its own.
        let (sources, destination) = match is_second {
            false => (word, first_destination),
            true => (extra, bits(extra, 17, 7) << 1 | !first_destination & 1),
        };
        let numbers = [bits(sources, 0, 9), bits(sources, 9, 8)];
        Self::implied(name, numbers, destination, function.sources)
    }

    fn write_half(&mut self, is_high: bool) {
        self.part = Some(Part::half(is_high));
        self.preserves = true;
    }

    /// From gfx11, the top bit of a 16-bit operand's VGPR number picks the high half.
    fn select_halves_by_number(&mut self, signature: Signature) {
        const HIGH: u32 = 128;
        for (source, kind) in self.sources.iter_mut().zip(signature.sources) {
            if kind.width() == 16 && source.operand >= FIRST_VGPR + HIGH {
                source.operand -= HIGH;
                source.part = Some(Part::half(true));
            }
        }
        if signature.result.width() == 16 && self.destination >= HIGH {
            self.destination -= HIGH;
            self.write_half(true);
        }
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
            source.neg |= bit(word, low);
            source.abs |= bit(word, low + 1);
        }
    }

    /// From VOP3, with no regard to `op_sel`.
    pub fn long([word, extra, _]: Words) -> Self {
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
    pub fn long_for(chip: Chip, code: u32, words: Words, signature: Signature) -> Option<Self> {
        let mut operands = Self::long(words);
        if chip.generation() >= 11 && operands.sources[0].operand == DPP {
            operands.add_dpp(words[2]);
        }
        if signature.has_flag {
            // The carry's register takes the place of `abs` and `op_sel`.
            operands.mask_destination = bits(words[0], 8, 7);
            operands.sources.iter_mut().for_each(|source| source.abs = false);
            return Some(operands);
        }
        let has_third = signature.sources.get(2).is_some_and(|&kind| kind != Kind::Flag);
        let accumulates = code < VOP2_END && has_third;
        if accumulates {
            operands.sources[2].operand = FIRST_VGPR + operands.destination;
        }
        let op_sel = bits(words[0], 11, 4);
        if chip.generation() == 9 && code < FIRST_WITH_OP_SEL {
            return (op_sel == 0).then_some(operands);
        }
        let mut used = 0;
        for (index, kind) in (0..).zip(signature.sources) {
            if kind.width() == 16 {
                let selector = if accumulates && index == 2 { 3 } else { index };
                operands.sources[index as usize].part = Some(Part::half(bit(op_sel, selector)));
                used |= 1 << index;
            }
        }
        if signature.result.width() == 16 {
            operands.write_half(bit(op_sel, 3));
            used |= 1 << 3;
        }
        (op_sel & !used == 0).then_some(operands)
    }
}
