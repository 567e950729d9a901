//! Vector instructions that move values between lanes or register files.

use super::operands::Operands;
use super::table::{Kind, Row, bit, bits, row, row_on};
use super::vector::Values;
use super::wave::{FIRST_AGPR, FIRST_VGPR, LANES, Wave, lanes_of};
use super::{Chip::Gfx942, Fault};

pub type Move = fn(&mut Wave, &Operands) -> Result<(), Fault>;

pub static TABLE: &[Row<Move>] = &[
    row(0x140, "v_nop", |_, _| Ok(())),
    row(0x142, "v_readfirstlane_b32", read_first_lane),
    row(0x191, "v_swap_b32", swap),
    row_on(Gfx942, 0x192, "v_accvgpr_mov_b32", |w, o| copy(w, o, FIRST_AGPR, FIRST_AGPR)),
    row(0x289, "v_readlane_b32", read_lane),
    row(0x28a, "v_writelane_b32", write_lane),
    row(0x28c, "v_mbcnt_lo_u32_b32", |wave, operands| count_lower_lanes(wave, operands, 0)),
    row(0x28d, "v_mbcnt_hi_u32_b32", |wave, operands| count_lower_lanes(wave, operands, 32)),
    row_on(Gfx942, 0x3d8, "v_accvgpr_read_b32", |w, o| copy(w, o, FIRST_AGPR, 0)),
    row_on(Gfx942, 0x3d9, "v_accvgpr_write_b32", |w, o| copy(w, o, 0, FIRST_AGPR)),
];

fn source(wave: &Wave, operands: &Operands, index: usize) -> Result<Values, Fault> {
    wave.source(operands.sources[index].operand, Kind::Unsigned(32))
}

fn chosen_lane(wave: &Wave, operands: &Operands) -> Result<usize, Fault> {
    Ok(wave.scalar(operands.sources[1].operand, Kind::Unsigned(32))? as usize % LANES)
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

/// `from` and `to` are where the two register files start.
fn copy(wave: &mut Wave, operands: &Operands, from: u32, to: u32) -> Result<(), Fault> {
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

/// Moves values as a DPP word says. Returns the lanes to write, or `None` for an unknown pattern.
pub fn shuffle_dpp(values: &mut Values, word: u32, exec: u64) -> Option<u64> {
    let original = *values;
    let mut written = 0;
    for lane in lanes_of(exec) {
        let index = lane as u32;
        let from = dpp_source(bits(word, 8, 9), index)?.filter(|&from| exec >> from & 1 == 1);
        let is_enabled = bit(word, 28 + index / 16) && bit(word, 24 + index / 4 % 4);
        let reads_zero = bit(word, 19);
        values[lane] = from.map_or(0, |from| original[from as usize]);
        written |= u64::from(is_enabled && (from.is_some() || reads_zero)) << lane;
    }
    Some(written)
}

/// The lane that `lane` reads, if it has one.
fn dpp_source(pattern: u32, lane: u32) -> Option<Option<u32>> {
    let (row, column, amount) = (lane & !15, lane & 15, pattern & 15);
    Some(match pattern {
        0..=0xff => Some(quad_source(pattern, lane)),
        0x101..=0x10f => (column + amount < 16).then_some(lane + amount),
        0x111..=0x11f => column.checked_sub(amount).map(|column| row + column),
        0x121..=0x12f => Some(row + (column + 16 - amount) % 16),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        _ => return None,
    })
}

pub fn quad_source(pattern: u32, lane: u32) -> u32 {
    lane & !3 | bits(pattern, 2 * (lane & 3), 2)
}
