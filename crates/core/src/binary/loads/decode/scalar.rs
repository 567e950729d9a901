//! The scalar ALU and program flow: SOP1, SOP2, SOPK, SOPC and SOPP.

use super::Generation::{self, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12};
use super::{Effect, Half, Instruction, LITERAL, Operand};
use super::{bits, clobber_pair, operand, pair, signed};

/// The `s_trap` that `llvm.trap` becomes. No code follows it.
const ABORT_TRAP: u32 = 2;

// An instruction's highest nine bits. All lower values are SOP2.
pub(super) const FIRST_SOPK: u32 = 0x160;
pub(super) const LAST_SOPK: u32 = 0x17c;
pub(super) const SOP1: u32 = 0x17d;
const SOPC: u32 = 0x17e;
pub(super) const SOPP: u32 = 0x17f;

#[inline(always)]
pub(super) fn decode(generation: Generation, words: [u32; 2]) -> Instruction {
    let [word, _] = words;
    match word >> 23 {
        SOP1 => one_source(generation, words),
        SOPC => compare(generation, word),
        SOPP => Instruction::new(4, 0, flow(generation, word)),
        FIRST_SOPK..=LAST_SOPK => with_constant(generation, word),
        _ => two_sources(generation, words),
    }
}

fn size(sources: &[u32]) -> u32 {
    if sources.contains(&LITERAL) { 8 } else { 4 }
}

#[inline(always)]
fn one_source(generation: Generation, [word, literal]: [u32; 2]) -> Instruction {
    let (to, source) = (bits(word, 16, 7), bits(word, 0, 8));
    let copy = |is_pair| (0, Effect::Copy { to, from: operand(source, literal), is_pair });
    let (reads, effect) = match (generation, bits(word, 8, 8)) {
        (Gfx8 | Gfx9 | Gfx11 | Gfx12, 0) | (Gfx10, 3) => copy(false),
        (Gfx8 | Gfx9 | Gfx11 | Gfx12, 1) | (Gfx10, 4) => copy(true),
        // s_cmov and s_bitset keep some of what the destination held.
        (Gfx8 | Gfx9, 2 | 3 | 24..=27)
        | (Gfx10, 5 | 6 | 27..=30)
        | (Gfx11 | Gfx12, 2 | 3 | 16..=19) => (pair(source) | pair(to), clobber_pair(to)),
        (Gfx8 | Gfx9, 28) | (Gfx10, 31) | (Gfx11 | Gfx12, 71) => (0, Effect::GetPc { to }),
        (Gfx8 | Gfx9, 29) | (Gfx10, 32) | (Gfx11 | Gfx12, 72) => (0, Effect::Jump { to: source }),
        (Gfx8 | Gfx9, 30) | (Gfx10, 33) | (Gfx11 | Gfx12, 73) => (0, Effect::Call),
        // s_rfe, s_movrel, s_cbranch_join, and opcodes past the last.
        (Gfx8 | Gfx9, 31 | 42..=46 | 56..)
        | (Gfx10, 34 | 46..=49 | 73..)
        | (Gfx11 | Gfx12, 64..=68 | 74 | 111..) => (0, Effect::NotUnderstood),
        // s_set_gpr_idx_idx, barriers and sleep have no destination.
        (Gfx8 | Gfx9, 50) | (Gfx12, 78 | 79 | 81..=88) => (pair(source), Effect::None),
        _ => (pair(source), clobber_pair(to)),
    };
    Instruction::new(size(&[source]), reads, effect)
}

#[inline(always)]
fn two_sources(generation: Generation, [word, literal]: [u32; 2]) -> Instruction {
    let (to, sources) = (bits(word, 16, 7), [bits(word, 0, 8), bits(word, 8, 8)]);
    let operands = sources.map(|source| operand(source, literal));
    let add = |subtracts, part| (0, Effect::Add { to, operands, subtracts, part });
    let (opcode, both) = (bits(word, 23, 7), pair(sources[0]) | pair(sources[1]));
    // Whether 64-bit arithmetic extends a literal's sign depends on the opcode.
    let is_plain = !sources.contains(&LITERAL) || literal as i32 >= 0;
    let (reads, effect) = match (generation, opcode) {
        (_, 0..=3) => add(opcode % 2 == 1, Half::Low),
        (_, 4 | 5) => add(opcode == 5, Half::High),
        (Gfx12, 83 | 84) if is_plain => add(opcode == 84, Half::Both),
        (Gfx8 | Gfx9, 12) | (Gfx10, 14) | (Gfx11 | Gfx12, 22) => (0, Effect::And { to, operands }),
        (Gfx8 | Gfx9, 41 | 43 | 53..) | (Gfx10, 55..) | (_, 86..) => (0, Effect::NotUnderstood),
        _ => (both, clobber_pair(to)),
    };
    // s_fmaak_f32 and s_fmamk_f32.
    let has_constant = generation >= Gfx11 && matches!(opcode, 69 | 70);
    Instruction::new(if has_constant { 8 } else { size(&sources) }, reads, effect)
}

#[inline(always)]
fn compare(generation: Generation, word: u32) -> Instruction {
    let sources = [bits(word, 0, 8), bits(word, 8, 8)];
    // The second field of s_set_gpr_idx_on is a mode.
    let count = if generation <= Gfx9 && bits(word, 16, 7) == 17 { 1 } else { 2 };
    let reads = sources[..count].iter().fold(0, |reads, &source| reads | pair(source));
    Instruction::new(size(&sources[..count]), reads, Effect::None)
}

#[inline(always)]
fn with_constant(generation: Generation, word: u32) -> Instruction {
    let (to, number) = (bits(word, 16, 7), Operand::Number(signed(word, 16)));
    let (own, written) = (1 << to, Effect::Clobber { first: to, count: 1 });
    let (reads, effect) = match (generation, bits(word, 23, 5)) {
        (_, 0) => (0, Effect::Copy { to, from: number, is_pair: false }),
        (Gfx8 | Gfx9, 14) | (Gfx10 | Gfx11 | Gfx12, 15) => {
            let operands = [Operand::Sgpr(to), number];
            (0, Effect::Add { to, operands, subtracts: false, part: Half::Low })
        }
        // s_cmovk and s_mulk.
        (Gfx8 | Gfx9, 1 | 15) | (Gfx10 | Gfx11 | Gfx12, 2 | 16) => (own, written),
        // s_getreg.
        (Gfx8 | Gfx9 | Gfx11 | Gfx12, 17) | (Gfx10, 18) => (0, written),
        // s_setreg_imm32.
        (Gfx8 | Gfx9, 20) | (Gfx10, 21) | (Gfx11 | Gfx12, 19) => {
            return Instruction::new(8, 0, Effect::None);
        }
        (Gfx9, 21) | (Gfx10, 22) | (Gfx11 | Gfx12, 20) => (0, Effect::Call),
        // s_version.
        (Gfx10 | Gfx11 | Gfx12, 1) => (0, Effect::None),
        // s_cmpk, s_setreg and the waits.
        (Gfx8 | Gfx9, 2..=13 | 18)
        | (Gfx10, 3..=14 | 19 | 23..=26)
        | (Gfx11 | Gfx12, 3..=14 | 18 | 24..=27) => (own, Effect::None),
        _ => (0, Effect::NotUnderstood),
    };
    Instruction::new(4, reads, effect)
}

#[inline(always)]
fn flow(generation: Generation, word: u32) -> Effect {
    let branch = |is_conditional| Effect::Branch { by: 4 * signed(word, 16), is_conditional };
    match (generation >= Gfx11, bits(word, 16, 7)) {
        (false, 1 | 27 | 30) | (true, 48..=50) => Effect::End,
        (false, 18) | (true, 16) if bits(word, 0, 8) == ABORT_TRAP => Effect::End,
        (false, 2) | (true, 32) => branch(false),
        (false, 4..=9 | 23..=26) | (true, 33..=42) => branch(true),
        // s_code_end pads between functions.
        (_, 31) | (false, 41..) | (true, 74..) => Effect::NotUnderstood,
        _ => Effect::None,
    }
}
