//! The vector ALU, which can read SGPRs anywhere but writes them only in a few instructions.

use super::Generation::{self, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12};
use super::{Effect, Instruction, LITERAL, bits, clobber_pair, pair};

// Values of the first source field that announce another word.
const DPP8: [u32; 2] = [233, 234];
const SDWA: u32 = 249;
const DPP: u32 = 250;

fn is_dpp(generation: Generation, source: u32) -> bool {
    source == DPP || (generation >= Gfx10 && DPP8.contains(&source))
}

/// VOP1, VOP2 and VOPC.
#[inline(always)]
pub(super) fn short(generation: Generation, [word, next]: [u32; 2]) -> Instruction {
    const VOPC: u32 = 0x3e;
    const VOP1: u32 = 0x3f;
    let (opcode, source) = (bits(word, 25, 6), bits(word, 0, 9));
    let is_sdwa = source == SDWA && generation <= Gfx10;
    // v_madmk, v_fmaak and their like.
    let has_constant = matches!(
        (generation, opcode),
        (Gfx8 | Gfx9, 23 | 24 | 36 | 37)
            | (Gfx10, 32 | 33)
            | (Gfx10 | Gfx11 | Gfx12, 44 | 45 | 55 | 56)
    );
    let is_long = source == LITERAL || is_sdwa || is_dpp(generation, source) || has_constant;
    let mut instruction = Instruction::new(4 << u32::from(is_long), pair(source), Effect::None);
    match (opcode, bits(word, 9, 8)) {
        // v_nop.
        (VOP1, 0) => instruction.reads = 0,
        // v_pipeflush.
        (VOP1, 27) if generation >= Gfx10 => instruction.reads = 0,
        // v_readfirstlane.
        (VOP1, 2) => instruction.effect = Effect::Clobber { first: bits(word, 17, 8), count: 1 },
        (_, second) if is_sdwa && generation >= Gfx9 => {
            let if_scalar = |bit, field| if bits(next, bit, 1) == 1 { pair(field) } else { 0 };
            instruction.reads = if_scalar(23, bits(next, 0, 8)) | if_scalar(31, second);
            if opcode == VOPC && bits(next, 15, 1) == 1 {
                instruction.effect = clobber_pair(bits(next, 8, 7));
            }
        }
        _ => {}
    }
    instruction
}

/// VOP3.
#[inline(always)]
pub(super) fn long(generation: Generation, [word, next]: [u32; 2]) -> Instruction {
    let (opcode, to) = (bits(word, 16, 10), bits(word, 0, 8));
    let effect = match (generation, opcode) {
        // From gfx10, v_cmpx writes EXEC alone, whatever its destination field holds.
        (Gfx10, 0..=0xff) if opcode & 0x10 != 0 => Effect::None,
        (Gfx11 | Gfx12, 0x80..=0xff) => Effect::None,
        (_, 0..=0xff) => clobber_pair(to),
        // v_readfirstlane, v_readlane and gfx12's v_s_ instructions.
        (Gfx8 | Gfx9, 0x142 | 0x289)
        | (Gfx10 | Gfx11 | Gfx12, 0x182 | 0x360)
        | (Gfx12, 0x280..=0x289) => Effect::Clobber { first: to, count: 1 },
        // Those with a carry out, and v_div_scale.
        (Gfx8 | Gfx9, 0x119..=0x11e | 0x1e0 | 0x1e1 | 0x1e8 | 0x1e9)
        | (Gfx10, 0x128..=0x12a | 0x16d | 0x16e | 0x176 | 0x177 | 0x30f | 0x310 | 0x319)
        | (Gfx11 | Gfx12, 0x120..=0x122 | 0x2fc..=0x302) => clobber_pair(bits(word, 8, 7)),
        _ => Effect::None,
    };
    let sources = match (generation, opcode) {
        (Gfx8 | Gfx9, 0x140..=0x1bf)
        | (Gfx10 | Gfx11 | Gfx12, 0x180..=0x1ff)
        | (Gfx12, 0x280..=0x289) => 1,
        (Gfx8 | Gfx9, 0x1c0..=0x234)
        | (Gfx10, 0x140..=0x163 | 0x16d..=0x17f | 0x340..=0x35f | 0x36d | 0x36f..=0x378)
        | (Gfx11 | Gfx12, 0x200..=0x2ff) => 3,
        _ => 2,
    };
    with_sources(generation, next, sources, effect)
}

/// VOP3P. Of its instructions only moves can carry an address, and they have no third source.
#[inline(always)]
pub(super) fn packed(generation: Generation, [word, next]: [u32; 2]) -> Instruction {
    let is_accvgpr_move = generation == Gfx9 && matches!(bits(word, 16, 7), 0x58 | 0x59);
    with_sources(generation, next, if is_accvgpr_move { 1 } else { 2 }, Effect::None)
}

/// An unused source field is 0, as s0 is. So past the first `count`, only other values are read.
#[inline(always)]
pub(super) fn with_sources(
    generation: Generation,
    word: u32,
    count: usize,
    effect: Effect,
) -> Instruction {
    let sources = [0, 9, 18].map(|lowest| bits(word, lowest, 9));
    let used = sources.iter().enumerate().filter(|&(place, &field)| place < count || field != 0);
    let reads = used.fold(0, |reads, (_, &field)| reads | pair(field));
    let is_long = (generation >= Gfx10 && sources.contains(&LITERAL))
        || (generation >= Gfx11 && is_dpp(generation, sources[0]));
    Instruction::new(if is_long { 12 } else { 8 }, reads, effect)
}

/// VOPD: two instructions that share at most one constant.
#[inline(always)]
pub(super) fn dual([word, next]: [u32; 2]) -> Instruction {
    let sources = [bits(word, 0, 9), bits(next, 0, 9)];
    let has_constant = [bits(word, 22, 4), bits(word, 17, 5)].iter().any(|op| matches!(op, 1 | 2));
    let size = if has_constant || sources.contains(&LITERAL) { 12 } else { 8 };
    Instruction::new(size, pair(sources[0]) | pair(sources[1]), Effect::None)
}
