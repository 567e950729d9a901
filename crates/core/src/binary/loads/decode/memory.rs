//! Scalar loads, and the vector memory instructions that take an address from SGPRs.

use super::Generation::{self, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12};
use super::{Effect, Instruction, Operand, bits, pair, signed};

/// SMEM.
#[inline(always)]
pub(super) fn scalar(generation: Generation, words: [u32; 2]) -> Instruction {
    let [word, _] = words;
    let (to, base) = (bits(word, 6, 7), 2 * bits(word, 0, 6));
    let opcode = if generation == Gfx12 { bits(word, 13, 6) } else { bits(word, 18, 8) };
    let (offset, extra) = offset(generation, words);
    let load = |size| (0, Effect::Load { to, size, base: Some(base), offset, extra, scale: 1 });
    let fill =
        |reads, size| (reads, Effect::Load { to, size, base: None, offset, extra, scale: 1 });
    let (reads, effect) = match (generation, opcode) {
        (_, 0..=4) => load(4 << opcode),
        (Gfx12, 5) => load(12),
        (Gfx12, 8 | 9) => load(1),
        (Gfx12, 10 | 11) => load(2),
        // Through a buffer descriptor.
        (Gfx8 | Gfx9 | Gfx10 | Gfx11, 8..=12) | (Gfx12, 16..=20) => {
            fill(pair(base), 4 << (opcode % 8))
        }
        (Gfx12, 21) => fill(pair(base), 12),
        (Gfx12, 24..=27) => fill(pair(base), 4),
        // The clocks.
        (Gfx8 | Gfx9 | Gfx10, 36 | 37) => fill(0, 8),
        // Cache control and prefetch.
        (_, 31..=35) | (Gfx12, 36..=40) => (0, Effect::None),
        // Scratch, stores and atomics.
        (Gfx8 | Gfx9 | Gfx10, 5..=7 | 16..=26 | 64..=172) => {
            (pair(base) | pair(to), Effect::Clobber { first: to, count: 4 })
        }
        _ => (0, Effect::NotUnderstood),
    };
    Instruction::new(8, reads, effect)
}

/// The constant offset, and what is added to it.
#[inline(always)]
fn offset(generation: Generation, [word, next]: [u32; 2]) -> (i32, Operand) {
    const NOTHING: Operand = Operand::Number(0);
    let register = bits(next, 25, 7);
    let unless = |null| if register == null { NOTHING } else { Operand::Sgpr(register) };
    let (has_constant, has_register) = (bits(word, 17, 1) == 1, bits(word, 14, 1) == 1);
    match generation {
        Gfx9 if has_register && has_constant => (signed(next, 21), Operand::Sgpr(register)),
        Gfx9 if has_register => (0, Operand::Sgpr(register)),
        Gfx8 | Gfx9 if !has_constant => (0, Operand::Sgpr(bits(next, 0, 7))),
        Gfx8 => (bits(next, 0, 20) as i32, NOTHING),
        Gfx9 => (signed(next, 21), NOTHING),
        Gfx10 => (signed(next, 21), unless(0x7d)),
        Gfx11 => (signed(next, 21), unless(0x7c)),
        Gfx12 => (signed(next, 24), unless(0x7c)),
    }
}

/// FLAT, GLOBAL and SCRATCH. The first has no scalar address.
#[inline(always)]
pub(super) fn flat(generation: Generation, [word, next]: [u32; 2]) -> Instruction {
    let (size, segment, address) = match generation {
        Gfx8 => (8, 0, 0),
        Gfx9 | Gfx10 => (8, bits(word, 14, 2), bits(next, 16, 7)),
        Gfx11 => (8, bits(word, 16, 2), bits(next, 16, 7)),
        Gfx12 => (12, bits(word, 24, 2), bits(word, 0, 7)),
    };
    Instruction::new(size, if segment == 0 { 0 } else { pair(address) }, Effect::None)
}

/// MUBUF and MTBUF.
#[inline(always)]
pub(super) fn buffer(generation: Generation, [word, next]: [u32; 2]) -> Instruction {
    let (size, reads) = match generation {
        Gfx12 => (12, pair(bits(next, 9, 9)) | pair(bits(word, 0, 7))),
        // Cache control has no operands.
        _ if next == 0 => (8, 0),
        _ => (8, pair(4 * bits(next, 16, 5)) | pair(bits(next, 24, 8))),
    };
    Instruction::new(size, reads, Effect::None)
}
