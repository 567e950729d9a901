//! Vector instructions that move values between lanes or register files.

use super::operands::Operands;
use super::table::{Kind, Row, bit, bits, row};
use super::vector::Values;
use super::wave::{FIRST_AGPR, FIRST_VGPR, Wave, join, lanes_of};
use super::{Chip, Fault};

pub type Move = fn(&mut Wave, &Operands) -> Result<(), Fault>;

pub static TABLE: &[Row<Move>] = &[
    row("v_nop", |_, _| Ok(())),
    row("v_readfirstlane_b32", read_first_lane),
    row("v_swap_b32", swap),
    row("v_accvgpr_mov_b32", |w, o| copy(w, o, FIRST_AGPR, FIRST_AGPR)),
    row("v_readlane_b32", read_lane),
    row("v_writelane_b32", write_lane),
    row("v_mbcnt_lo_u32_b32", |wave, operands| count_lower_lanes(wave, operands, 0)),
    row("v_mbcnt_hi_u32_b32", |wave, operands| count_lower_lanes(wave, operands, 32)),
    row("v_permlane16_b32", |wave, operands| permute_rows(wave, operands, 0)),
    row("v_permlanex16_b32", |wave, operands| permute_rows(wave, operands, 16)),
    row("v_permlane64_b32", swap_halves),
    row("v_movrels_b32", |wave, operands| copy(wave, operands, wave.m0(), 0)),
    row("v_movreld_b32", |wave, operands| copy(wave, operands, 0, wave.m0())),
    row("v_accvgpr_read_b32", |w, o| copy(w, o, FIRST_AGPR, 0)),
    row("v_accvgpr_write_b32", |w, o| copy(w, o, 0, FIRST_AGPR)),
];

fn source(wave: &Wave, operands: &Operands, index: usize) -> Result<Values, Fault> {
    wave.source(operands.sources[index].operand, Kind::Unsigned(32))
}

fn chosen_lane(wave: &Wave, operands: &Operands) -> Result<usize, Fault> {
    Ok(wave.scalar(operands.sources[1].operand, Kind::Unsigned(32))? as usize % wave.lanes)
}

fn to_sgpr(wave: &mut Wave, operands: &Operands, lane: usize) -> Result<(), Fault> {
    wave.require(operands.destination < 128)?;
    wave.set_sgpr(operands.destination, source(wave, operands, 0)?[lane] as u32);
    Ok(())
}

fn read_first_lane(wave: &mut Wave, operands: &Operands) -> Result<(), Fault> {
    to_sgpr(wave, operands, lanes_of(wave.exec()).next().unwrap_or(0))
}

fn read_lane(wave: &mut Wave, operands: &Operands) -> Result<(), Fault> {
    to_sgpr(wave, operands, chosen_lane(wave, operands)?)
}

fn write_lane(wave: &mut Wave, operands: &Operands) -> Result<(), Fault> {
    let lane = chosen_lane(wave, operands)?;
    wave.set_vgpr(operands.destination, lane, source(wave, operands, 0)?[lane] as u32);
    Ok(())
}

fn swap(wave: &mut Wave, operands: &Operands) -> Result<(), Fault> {
    let other = operands.sources[0].operand % FIRST_VGPR;
    for lane in lanes_of(wave.exec()) {
        let value = wave.vgpr(other, lane);
        wave.set_vgpr(other, lane, wave.vgpr(operands.destination, lane));
        wave.set_vgpr(operands.destination, lane, value);
    }
    Ok(())
}

/// `from` and `to` are added to the numbers of the two registers.
fn copy(wave: &mut Wave, operands: &Operands, from: u32, to: u32) -> Result<(), Fault> {
    let exists = |vgpr: u32, added| (vgpr.saturating_add(added) as usize) < wave.vgprs.len() - 1;
    let source_vgpr = operands.sources[0].operand % FIRST_VGPR;
    wave.require(exists(source_vgpr, from) && exists(operands.destination, to))?;
    let values = wave.source(operands.sources[0].operand + from, Kind::Unsigned(32))?;
    for lane in lanes_of(wave.exec()) {
        wave.set_vgpr(operands.destination + to, lane, values[lane] as u32);
    }
    Ok(())
}

fn count_lower_lanes(wave: &mut Wave, operands: &Operands, first: u32) -> Result<(), Fault> {
    let (masks, addends) = (source(wave, operands, 0)?, source(wave, operands, 1)?);
    for lane in lanes_of(wave.exec()) {
        let count = (masks[lane] << first & ((1 << lane) - 1)).count_ones();
        wave.set_vgpr(operands.destination, lane, count.wrapping_add(addends[lane] as u32));
    }
    Ok(())
}

/// Each lane reads the lane that it selects, in its own row of 16 or, with `flip`, the other one.
fn permute_rows(wave: &mut Wave, operands: &Operands, flip: usize) -> Result<(), Fault> {
    let half = |index: usize| wave.scalar(operands.sources[index].operand, Kind::Unsigned(32));
    let selectors = join(half(1)? as u32, half(2)? as u32);
    let (values, exec) = (source(wave, operands, 0)?, wave.exec());
    // These two are where VOP3 has `op_sel`.
    let (fetches_inactive, reads_zero) = (bit(wave.words[0], 11), bit(wave.words[0], 12));
    for lane in lanes_of(exec) {
        let from = (lane & !15 ^ flip) + (selectors >> (4 * (lane % 16)) & 15) as usize;
        if fetches_inactive || exec >> from & 1 == 1 {
            wave.set_vgpr(operands.destination, lane, values[from] as u32);
        } else if reads_zero {
            wave.set_vgpr(operands.destination, lane, 0);
        }
    }
    Ok(())
}

fn swap_halves(wave: &mut Wave, operands: &Operands) -> Result<(), Fault> {
    let values = source(wave, operands, 0)?;
    if wave.lanes == 64 {
        for lane in lanes_of(wave.exec()) {
            wave.set_vgpr(operands.destination, lane, values[lane ^ 32] as u32);
        }
    }
    Ok(())
}

/// Moves values as a DPP word says. Returns the lanes to write.
pub fn shuffle_dpp(wave: &Wave, values: &mut Values, word: u32) -> Result<u64, Fault> {
    let original = *values;
    let fetches_inactive = wave.chip.generation() >= 10 && bit(word, 18);
    let readable = if fetches_inactive { u64::MAX } else { wave.exec() };
    let mut written = 0;
    for lane in lanes_of(wave.exec()) {
        let index = lane as u32;
        let from =
            dpp_source(wave.chip, bits(word, 8, 9), index).ok_or_else(|| wave.unsupported())?;
        let from = from.filter(|&from| readable >> from & 1 == 1);
        let is_enabled = bit(word, 28 + index / 16) && bit(word, 24 + index / 4 % 4);
        let reads_zero = bit(word, 19);
        values[lane] = from.map_or(0, |from| original[from as usize]);
        written |= u64::from(is_enabled && (from.is_some() || reads_zero)) << lane;
    }
    Ok(written)
}

/// The lane that `lane` reads, if it has one. `None` for a pattern that the chip lacks.
fn dpp_source(chip: Chip, pattern: u32, lane: u32) -> Option<Option<u32>> {
    let (row, column, amount) = (lane & !15, lane & 15, pattern & 15);
    Some(match (chip.generation(), pattern) {
        (_, 0..=0xff) => Some(quad_source(pattern, lane)),
        (_, 0x101..=0x10f) => (column + amount < 16).then_some(lane + amount),
        (_, 0x111..=0x11f) => column.checked_sub(amount).map(|column| row + column),
        (_, 0x121..=0x12f) => Some(row + (column + 16 - amount) % 16),
        (9, 0x130) => (lane < 63).then_some(lane + 1),
        (9, 0x134) => Some((lane + 1) % 64),
        (9, 0x138) => lane.checked_sub(1),
        (9, 0x13c) => Some((lane + 63) % 64),
        (_, 0x140) => Some(lane ^ 15),
        (_, 0x141) => Some(lane ^ 7),
        (9, 0x142) => row.checked_sub(1),
        (9, 0x143) => (lane >= 32).then_some(31),
        (10.., 0x150..=0x15f) => Some(row + amount),
        (10.., 0x160..=0x16f) => Some(lane ^ amount),
        _ => return None,
    })
}

pub fn quad_source(pattern: u32, lane: u32) -> u32 {
    lane & !3 | bits(pattern, 2 * (lane & 3), 2)
}
