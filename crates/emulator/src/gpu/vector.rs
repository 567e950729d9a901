//! Runs vector arithmetic: reads sources, applies modifiers, writes the active lanes.

use super::Fault;
use super::integer_ops::extract;
use super::lanes::shuffle_dpp;
use super::operands::{Operands, Part, Source};
use super::table::{Function, Kind, bit, bits};
use super::wave::{FIRST_VGPR, LANES, Wave, lanes_of};

pub type Values = [u64; LANES];

// The two directions in which the MODE register can allow denormals.
pub const SOURCE: u32 = 0;
pub const RESULT: u32 = 1;

/// What an instruction is about to write.
struct Outcome {
    results: Values,
    flags: u64,
    active: u64,
}

pub fn run(wave: &mut Wave, function: &Function, operands: &Operands) -> Result<(), Fault> {
    let operands = &indexed(wave, *operands);
    let Outcome { results, flags, active } = compute(wave, function, operands, wave.exec())?;
    write(wave, &results, operands, function.result, active);
    if function.has_flag {
        wave.set_mask(operands.mask_destination, flags);
    }
    Ok(())
}

/// Runs whatever EXEC holds.
pub fn run_uniform(wave: &mut Wave, function: &Function, operands: &Operands) -> Result<(), Fault> {
    wave.require(operands.destination < 128 && operands.sources[0].operand < FIRST_VGPR)?;
    let result = compute(wave, function, operands, 1)?.results[0];
    wave.set_sgpr(operands.destination, result as u32);
    Ok(())
}

/// Both halves read their sources before either writes.
pub fn run_dual(wave: &mut Wave, halves: &[(&Function, Operands); 2]) -> Result<(), Fault> {
    wave.require(wave.lanes == 32)?;
    let outcomes =
        halves.map(|(function, operands)| compute(wave, function, &operands, wave.exec()));
    for ((function, operands), outcome) in halves.iter().zip(outcomes) {
        let Outcome { results, active, .. } = outcome?;
        write(wave, &results, operands, function.result, active);
    }
    Ok(())
}

fn compute(
    wave: &Wave,
    function: &Function,
    operands: &Operands,
    mut active: u64,
) -> Result<Outcome, Fault> {
    let mut values = [[0; LANES]; 3];
    for (index, &kind) in function.sources.iter().enumerate() {
        values[index] = read(wave, &operands.sources[index], kind)?;
    }
    if let Some(control) = operands.dpp {
        active = shuffle_dpp(wave, &mut values[0], control)?;
    }
    let [mut results, second, third] = values;
    let mut flags = 0;
    for lane in lanes_of(active) {
        let (result, flag) = (function.apply)(results[lane], second[lane], third[lane]);
        results[lane] = result;
        flags |= u64::from(flag) << lane;
    }
    finish(wave, &mut results, operands, function.result)?;
    Ok(Outcome { results, flags, active })
}

/// Adds M0 to the VGPRs that `s_set_gpr_idx_on` chose.
fn indexed(wave: &Wave, mut operands: Operands) -> Operands {
    if wave.is_indexing {
        let m0 = wave.m0();
        let add = |number: u32| (number + bits(m0, 0, 8)) % 256;
        for (index, source) in (12..).zip(&mut operands.sources) {
            if bit(m0, index) && source.operand >= FIRST_VGPR {
                source.operand = FIRST_VGPR + add(source.operand);
            }
        }
        if bit(m0, 15) {
            operands.destination = add(operands.destination);
        }
    }
    operands
}

pub fn read(wave: &Wave, source: &Source, kind: Kind) -> Result<Values, Fault> {
    let mut values = read_with_denormals(wave, source, kind)?;
    flush_denormals(wave, &mut values, kind, SOURCE);
    Ok(values)
}

pub fn read_with_denormals(wave: &Wave, source: &Source, kind: Kind) -> Result<Values, Fault> {
    let mut values = wave.source(source.operand, kind)?;
    if let Some(Part { offset, width, is_signed }) = source.part {
        values = values.map(|value| extract(value.into(), offset, width, is_signed));
    }
    if source.abs || source.neg {
        let sign = |is_set| u64::from(is_set) << (kind.width() - 1);
        values = values.map(|value| value & !sign(source.abs) ^ sign(source.neg));
    }
    Ok(values)
}

pub fn flush_denormals(wave: &Wave, values: &mut [u64], kind: Kind, direction: u32) {
    let mode_bit = if kind.width() == 32 { 4 } else { 6 };
    if kind.is_float() && !bit(wave.mode, mode_bit + direction) {
        let sign = 1 << (kind.width() - 1);
        for value in values {
            if (*value & (sign - 1)) >> kind.fraction_width() == 0 {
                *value &= sign;
            }
        }
    }
}

/// Applies the output modifiers and the float mode.
pub fn finish(
    wave: &Wave,
    results: &mut Values,
    operands: &Operands,
    kind: Kind,
) -> Result<(), Fault> {
    let is_modified = operands.clamp || operands.omod != 0;
    wave.require(if kind.is_float() { wave.rounds_to_nearest() } else { !is_modified })?;
    if is_modified {
        let scale = [1.0, 2.0, 4.0, 0.5][operands.omod as usize];
        for result in results.iter_mut() {
            let value = kind.widen(*result) * scale;
            let clamped = if value > 0.0 { value.min(1.0) } else { 0.0 };
            *result = kind.narrow(if operands.clamp { clamped } else { value });
        }
    }
    flush_denormals(wave, results, kind, RESULT);
    Ok(())
}

pub fn write(wave: &mut Wave, results: &Values, operands: &Operands, kind: Kind, active: u64) {
    for lane in lanes_of(active) {
        let mut result = results[lane];
        if let Some(Part { offset, width, is_signed }) = operands.part {
            result = extract(result.into(), 0, width, is_signed) << offset;
            if operands.preserves {
                let old = u64::from(wave.vgpr(operands.destination, lane));
                result |= old & !(((1 << width) - 1) << offset);
            }
        }
        wave.set_lane_value(operands.destination, lane, kind.width() == 64, result);
    }
}
