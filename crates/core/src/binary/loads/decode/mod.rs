//! Decodes just enough of an instruction: its length, the SGPRs it touches, and where it leads.

mod gfx1250;
mod memory;
mod scalar;
mod vector;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Generation {
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

use Generation::{Gfx8, Gfx9, Gfx10, Gfx11, Gfx12};

/// How a processor's instructions are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Of(Generation),
    Gfx1250,
}

impl Encoding {
    /// `None` where it is another: before gfx8, and after gfx1251.
    pub fn for_processor(processor: &str) -> Option<Self> {
        const PREFIXES: [(&str, Encoding); 9] = [
            ("gfx8", Encoding::Of(Gfx8)),
            ("gfx9", Encoding::Of(Gfx9)),
            ("gfx10", Encoding::Of(Gfx10)),
            ("gfx11", Encoding::Of(Gfx11)),
            ("gfx120", Encoding::Of(Gfx12)),
            ("gfx12-generic", Encoding::Of(Gfx12)),
            ("gfx1250", Encoding::Gfx1250),
            ("gfx1251", Encoding::Gfx1250),
            ("gfx12-5-generic", Encoding::Gfx1250),
        ];
        PREFIXES.iter().find(|(prefix, _)| processor.starts_with(prefix)).map(|entry| entry.1)
    }

    /// `words` are the instruction's first three.
    pub fn decode(self, words: [u32; 3]) -> Instruction {
        match self {
            Self::Of(generation) => decode(generation, words),
            Self::Gfx1250 => gfx1250::decode(words),
        }
    }

    /// The instructions that `code` starts with, which touch nothing `watched` and lead to the next.
    /// It leaves the last few bytes alone.
    #[inline]
    pub fn inert_run(self, code: &[u8], watched: Watched) -> InertRun {
        // Nearly all code is inert, so each generation gets a loop with its own decoder inside.
        match self {
            Self::Of(Gfx8) => inert_run(code, watched, |words| decode(Gfx8, words)),
            Self::Of(Gfx9) => inert_run(code, watched, |words| decode(Gfx9, words)),
            Self::Of(Gfx10) => inert_run(code, watched, |words| decode(Gfx10, words)),
            Self::Of(Gfx11) => inert_run(code, watched, |words| decode(Gfx11, words)),
            Self::Of(Gfx12) => inert_run(code, watched, |words| decode(Gfx12, words)),
            Self::Gfx1250 => InertRun::default(),
        }
    }
}

/// A bit for each SGPR that it matters to read, and for each that it matters to write.
#[derive(Clone, Copy)]
pub(super) struct Watched {
    pub reads: u128,
    pub writes: u128,
    /// Whether a 64-bit sum is half made, which any addition ends.
    pub additions: bool,
}

#[derive(Default)]
pub(super) struct InertRun {
    pub size: u32,
    pub count: u64,
    /// The instruction that ends it, unless the code does.
    pub next: Option<Instruction>,
}

#[inline(always)]
fn inert_run(code: &[u8], watched: Watched, decode: impl Fn([u32; 3]) -> Instruction) -> InertRun {
    let (words, _) = code.as_chunks();
    let (mut at, mut count) = (0, 0);
    while let Some(&[first, second, third]) = words.get(at..at + 3) {
        let next = decode([first, second, third].map(u32::from_le_bytes));
        let is_free = |first, count: u32| {
            watched.writes.unbounded_shr(first) as u32 & ((1 << count) - 1) == 0
        };
        // What an unknown register goes into is unknown too.
        let is_unknown = |operand| matches!(operand, Operand::Sgpr(it) if is_free(it, 2));
        let is_no_register = |operand| !matches!(operand, Operand::Sgpr(_));
        let is_inert = match next.effect {
            Effect::None => true,
            Effect::Clobber { first, count } => is_free(first, count),
            Effect::Copy { to, from, .. } => is_free(to, 2) && is_unknown(from),
            Effect::Add { to, operands: [first, second], .. } => {
                !watched.additions
                    && is_free(to, 2)
                    && is_unknown(first)
                    && (is_unknown(second) || is_no_register(second))
            }
            _ => false,
        };
        if !is_inert || next.reads & watched.reads != 0 {
            return InertRun { size: 4 * at as u32, count, next: Some(next) };
        }
        at += next.size as usize / 4;
        count += 1;
    }
    InertRun { size: 4 * at as u32, count, next: None }
}

/// Only an instruction of program flow can end a kernel.
pub(super) fn may_end(word: u32) -> bool {
    word >> 23 == scalar::SOPP
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Sgpr(u32),
    /// As a 64-bit operand, its sign is extended.
    Number(i32),
    /// 32 bits after the instruction. Whether their sign is extended depends on the opcode.
    Literal(i32),
    Other,
}

/// What an instruction does beyond reading [`Instruction::reads`].
#[derive(Clone, Copy, Debug)]
pub(super) enum Effect {
    None,
    /// Writes `first`, and perhaps as far as `count` registers. That spares a table of widths.
    Clobber {
        first: u32,
        count: u32,
    },
    Copy {
        to: u32,
        from: Operand,
        is_pair: bool,
    },
    Add {
        to: u32,
        operands: [Operand; 2],
        subtracts: bool,
        part: Half,
    },
    And {
        to: u32,
        operands: [Operand; 2],
    },
    /// A scalar load of `size` bytes from the address in the pair at `base`.
    Load {
        to: u32,
        size: u32,
        base: Option<u32>,
        offset: i32,
        extra: Operand,
        /// How many bytes each unit of `extra` adds.
        scale: u32,
    },
    GetPc {
        to: u32,
    },
    /// By so many bytes from the next instruction.
    Branch {
        by: i32,
        is_conditional: bool,
    },
    Jump {
        to: u32,
    },
    Call,
    End,
    NotUnderstood,
}

/// Which part of a 64-bit sum an addition makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Half {
    Low,
    High,
    Both,
}

pub(super) struct Instruction {
    pub size: u32,
    /// A bit for each SGPR that it may read in a way that `effect` does not describe.
    pub reads: u128,
    pub effect: Effect,
}

impl Instruction {
    fn new(size: u32, reads: u128, effect: Effect) -> Self {
        Self { size, reads, effect }
    }
}

const LITERAL: u32 = 255;

#[inline(always)]
fn decode(generation: Generation, [word, next, _]: [u32; 3]) -> Instruction {
    let inert = |size| Instruction::new(size, 0, Effect::None);
    let words = [word, next];
    match (word >> 26, generation) {
        (0x00..=0x1f, _) => vector::short(generation, words),
        (0x20..=0x2f, _) => scalar::decode(generation, words),
        (0x30, Gfx8 | Gfx9) | (0x3d, Gfx10 | Gfx11 | Gfx12) => memory::scalar(generation, words),
        (0x34, Gfx9) if word >> 23 == 0x1a7 => vector::packed(generation, words),
        (0x33, Gfx10 | Gfx11 | Gfx12) if word >> 24 == 0xcc => vector::packed(generation, words),
        (0x34, Gfx8 | Gfx9) | (0x35, Gfx10 | Gfx11 | Gfx12) => vector::long(generation, words),
        (0x32, Gfx11 | Gfx12) => vector::dual(words),
        (0x37, Gfx8 | Gfx9 | Gfx10 | Gfx11) | (0x3b, Gfx12) => memory::flat(generation, words),
        (0x38 | 0x3a, Gfx8 | Gfx9 | Gfx10 | Gfx11) | (0x31, Gfx12) => {
            memory::buffer(generation, words)
        }
        // LDS.
        (0x36, _) => inert(8),
        // Images. A descriptor holds a shifted address, and the shift is already an escape.
        (0x3c, Gfx8 | Gfx9) => inert(8),
        (0x3c, Gfx10) => inert(8 + 4 * bits(word, 1, 2)),
        (0x3c, Gfx11) => inert(8 + 4 * bits(word, 0, 1)),
        (0x34 | 0x39, Gfx12) => inert(12),
        _ => Instruction::new(4, 0, Effect::NotUnderstood),
    }
}

fn bits(word: u32, lowest: u32, count: u32) -> u32 {
    word >> lowest & ((1 << count) - 1)
}

fn signed(word: u32, count: u32) -> i32 {
    (word << (32 - count)) as i32 >> (32 - count)
}

/// The SGPRs that a source field may name: an even one can start a pair.
pub(super) fn pair(field: u32) -> u128 {
    /// A table takes no branch, which would go either way by chance.
    static PAIRS: [u128; 512] = {
        let (mut pairs, mut field) = ([0; _], 0);
        while field < 128 {
            pairs[field] = 1 << field | 1 << (field | 1);
            field += 1;
        }
        pairs
    };
    PAIRS[field as usize % PAIRS.len()]
}

fn clobber_pair(first: u32) -> Effect {
    Effect::Clobber { first, count: 2 - first % 2 }
}

fn operand(field: u32, literal: u32) -> Operand {
    match field {
        0..=127 => Operand::Sgpr(field),
        128..=192 => Operand::Number(field as i32 - 128),
        193..=208 => Operand::Number(192 - field as i32),
        LITERAL => Operand::Literal(literal as i32),
        _ => Operand::Other,
    }
}
