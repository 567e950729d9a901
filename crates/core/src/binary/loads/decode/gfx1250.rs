//! Where gfx1250 departs from gfx12, whose encoding it otherwise shares.

use super::Generation::Gfx12;
use super::{Effect, Instruction, LITERAL, Operand};
use super::{bits, clobber_pair, memory, operand, pair, scalar, vector};

/// The source field that announces two more words, which hold a 64-bit constant.
const WIDE_LITERAL: u32 = 254;
/// The opcode of `flat_prefetch_b8` and `global_prefetch_b8`.
const PREFETCH: u32 = 0x5d;

pub(super) fn decode(words: [u32; 3]) -> Instruction {
    let [word, next, _] = words;
    match word >> 24 {
        0x00..=0x7f => short_vector([word, next]),
        0x80..=0xbf => scalar_alu(words),
        0xc8..=0xcb if has_wide_literal(&[word, next]) => not_understood(),
        0xcc | 0xd4..=0xd7 if has_wide_literal(&[next, next >> 9, next >> 18]) => not_understood(),
        0xcf => dual(words),
        0xd0..=0xd3 => tensor(words),
        // The scaled conversions lie among the instructions with three sources, but most have two.
        0xd6 if matches!(bits(word, 16, 10), 0x297..=0x2d8) => {
            vector::with_sources(Gfx12, next, 2, Effect::None)
        }
        // v_cvt_pk_fp8_f16 and v_cvt_pk_bf8_f16 have one.
        0xd7 if matches!(bits(word, 16, 10), 0x372 | 0x373) => {
            vector::with_sources(Gfx12, next, 1, Effect::None)
        }
        // There is no sampler.
        0xe4..=0xe7 => not_understood(),
        // A prefetch gives the kernel nothing. ROCm's compiler starts kernels with one from s[0:1].
        0xec | 0xee if bits(word, 14, 8) == PREFETCH => Instruction::new(12, 0, Effect::None),
        // FLAT can take its address from SGPRs, as GLOBAL does.
        0xec => Instruction::new(12, pair(bits(word, 0, 7)), Effect::None),
        0xf4..=0xf7 => scalar_memory([word, next]),
        _ => super::decode(Gfx12, words),
    }
}

fn not_understood() -> Instruction {
    Instruction::new(4, 0, Effect::NotUnderstood)
}

/// Each of `sources` has a source field in its lowest bits. LLVM assembles a 64-bit constant only
/// after an instruction of one word, so the length of any other is not to be trusted.
fn has_wide_literal(sources: &[u32]) -> bool {
    sources.iter().any(|&source| bits(source, 0, 9) == WIDE_LITERAL)
}

/// VOP1, VOP2 and VOPC.
fn short_vector(words: [u32; 2]) -> Instruction {
    let [word, _] = words;
    let mut instruction = vector::short(Gfx12, words);
    // v_fmamk_f64 and v_fmaak_f64.
    if matches!(bits(word, 25, 6), 35 | 36) || has_wide_literal(&[word]) {
        instruction.size = 12;
    }
    instruction
}

fn scalar_alu([word, low, high]: [u32; 3]) -> Instruction {
    let fields = [bits(word, 0, 8), bits(word, 8, 8)];
    let wide = i32::try_from(i64::from(high) << 32 | i64::from(low));
    let wide = wide.map_or(Operand::Other, Operand::Number);
    let operands =
        fields.map(|field| if field == WIDE_LITERAL { wide } else { operand(field, low) });
    let mut instruction = scalar::decode(Gfx12, [word, low]);
    let sources = match word >> 23 {
        scalar::SOP1 => &fields[..1],
        scalar::SOPP | scalar::FIRST_SOPK..=scalar::LAST_SOPK => &[],
        _ => &fields[..],
    };
    if sources.contains(&WIDE_LITERAL) {
        instruction.size = 12;
        match &mut instruction.effect {
            Effect::Copy { from, .. } => *from = wide,
            Effect::Add { operands: own, .. } | Effect::And { operands: own, .. } => {
                *own = operands
            }
            _ => {}
        }
    }
    let (reads, effect) = match (word >> 23, bits(word, 16, 7), bits(word, 8, 8)) {
        // s_get_shader_cycles_u64.
        (scalar::SOP1, to, 6) => (0, clobber_pair(to)),
        // s_add_pc_i64. Whether it extends the sign of a 32-bit literal is not known.
        (scalar::SOP1, _, 75) => match operands[0] {
            Operand::Number(by) | Operand::Literal(by @ 0..) => {
                (0, Effect::Branch { by, is_conditional: false })
            }
            _ => (0, Effect::NotUnderstood),
        },
        // s_wait_asynccnt and s_wait_tensorcnt.
        (scalar::SOPP, 74 | 75, _) => (0, Effect::None),
        _ => return instruction,
    };
    Instruction::new(instruction.size, reads, effect)
}

/// With `scale_offset`, the offset in an SGPR counts elements. The constant one still counts bytes.
fn scalar_memory(words: [u32; 2]) -> Instruction {
    let [_, next] = words;
    let mut instruction = memory::scalar(Gfx12, words);
    if let Effect::Load { size, scale, .. } = &mut instruction.effect
        && bits(next, 24, 1) == 1
    {
        *scale = *size;
    }
    instruction
}

/// VOPD3: two instructions with up to three sources each, and no literal.
fn dual([word, next, last]: [u32; 3]) -> Instruction {
    const CNDMASK: u32 = 9;
    let sources = [bits(word, 0, 9), bits(next, 0, 9)];
    if sources.contains(&LITERAL) || sources.contains(&WIDE_LITERAL) {
        return not_understood();
    }
    // The other sources are VGPRs, but for the mask of a v_cndmask.
    let mask = |opcode, field| if opcode == CNDMASK { pair(field) } else { 0 };
    let masks =
        mask(bits(word, 18, 6), bits(next, 24, 8)) | mask(bits(word, 12, 6), bits(last, 16, 8));
    Instruction::new(12, pair(sources[0]) | pair(sources[1]) | masks, Effect::None)
}

/// `tensor_load_to_lds` and `tensor_store_from_lds`, whose descriptor is four groups of SGPRs.
/// Only the opcode is matched: hand-written kernels fill the unused fields otherwise than LLVM.
fn tensor([word, _, groups]: [u32; 3]) -> Instruction {
    const GROUP_SIZES: [u32; 4] = [4, 8, 4, 4];
    if !matches!(bits(word, 14, 8), 0xc4 | 0xc5) {
        return not_understood();
    }
    let groups = groups.to_le_bytes().into_iter().map(u32::from).zip(GROUP_SIZES);
    let registers = groups.flat_map(|(first, size)| first..first + size);
    Instruction::new(12, registers.fold(0, |reads, register| reads | pair(register)), Effect::None)
}
