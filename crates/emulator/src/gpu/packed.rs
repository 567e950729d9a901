//! VOP3P: arithmetic on two halves at once, and on mixed precisions.

use half::f16;

use super::Fault;
use super::float_ops::{fma_half, half, mad, max, min};
use super::operands::{Operands, Part, Source};
use super::table::{Function, Kind, Row, bit, bits, functions};
use super::vector::{Values, finish, read, write};
use super::wave::{LANES, Wave};

/// What happens to each half.
pub static PAIRS: &[Row<Function>] = functions! {
    v_pk_mad_i16(a: i16, b: i16, c: i16) -> i16 = a.wrapping_mul(b).wrapping_add(c);
    v_pk_mul_lo_u16(a: u16, b: u16) -> u16 = a.wrapping_mul(b);
    v_pk_add_i16(a: i16, b: i16) -> i16 = a.wrapping_add(b);
    v_pk_sub_i16(a: i16, b: i16) -> i16 = a.wrapping_sub(b);
    v_pk_lshlrev_b16(a: u16, b: u16) -> u16 = b << (a & 15);
    v_pk_lshrrev_b16(a: u16, b: u16) -> u16 = b >> (a & 15);
    v_pk_ashrrev_i16(a: u16, b: i16) -> i16 = b >> (a & 15);
    v_pk_max_i16(a: i16, b: i16) -> i16 = a.max(b);
    v_pk_min_i16(a: i16, b: i16) -> i16 = a.min(b);
    v_pk_mad_u16(a: u16, b: u16, c: u16) -> u16 = a.wrapping_mul(b).wrapping_add(c);
    v_pk_add_u16(a: u16, b: u16) -> u16 = a.wrapping_add(b);
    v_pk_sub_u16(a: u16, b: u16) -> u16 = a.wrapping_sub(b);
    v_pk_max_u16(a: u16, b: u16) -> u16 = a.max(b);
    v_pk_min_u16(a: u16, b: u16) -> u16 = a.min(b);
    v_pk_fma_f16(a: f16, b: f16, c: f16) -> f16 = fma_half(a, b, c);
    v_pk_add_f16(a: f16, b: f16) -> f16 = a + b;
    v_pk_mul_f16(a: f16, b: f16) -> f16 = a * b;
    v_pk_min_f16 | v_pk_min_num_f16(a: f16, b: f16) -> f16 = half(min(a, b));
    v_pk_max_f16 | v_pk_max_num_f16(a: f16, b: f16) -> f16 = half(max(a, b));
    v_pk_fma_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    v_pk_mul_f32(a: f32, b: f32) -> f32 = a * b;
    v_pk_add_f32(a: f32, b: f32) -> f32 = a + b;
    v_pk_mov_b32(a: u32, _: u32) -> u32 = a;
};

/// Each source is an `f32`, or a half that is widened first.
pub static MIXED: &[Row<Function>] = functions! {
    v_mad_mix_f32(a: f32, b: f32, c: f32) -> f32 = mad(a, b, c);
    v_mad_mixlo_f16(a: f32, b: f32, c: f32) -> f16 = f16::from_f32(mad(a, b, c));
    v_mad_mixhi_f16(a: f32, b: f32, c: f32) -> f16 = f16::from_f32(mad(a, b, c));
    v_fma_mix_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    v_fma_mixlo_f16(a: f32, b: f32, c: f32) -> f16 = half(a.mul_add(b, c).into());
    v_fma_mixhi_f16(a: f32, b: f32, c: f32) -> f16 = half(a.mul_add(b, c).into());
};

/// The operands, and `op_sel` and `op_sel_hi` with a bit for each source.
fn fields(wave: &Wave) -> Result<(Operands, u32, u32), Fault> {
    wave.require(!wave.is_indexing)?;
    let [word, extra, _] = wave.words;
    let operands = Operands { omod: 0, ..Operands::long(wave.words) };
    Ok((operands, bits(word, 11, 3), bits(extra, 27, 2) | bits(word, 14, 1) << 2))
}

fn read_half(wave: &Wave, mut source: Source, kind: Kind, is_high: bool) -> Result<Values, Fault> {
    const ZERO: u32 = 128;
    if kind.width() == 16 {
        source.part = Some(Part::half(is_high));
    } else if is_high {
        let is_constant = (ZERO..256).contains(&source.operand);
        source.operand = if is_constant { ZERO } else { source.operand + 1 };
    }
    read(wave, &source, kind)
}

fn apply(function: &Function, [a, b, c]: &[Values; 3]) -> Values {
    std::array::from_fn(|lane| (function.apply)(a[lane], b[lane], c[lane]).0)
}

pub fn run_pair(wave: &mut Wave, function: &Function, is_move: bool) -> Result<(), Fault> {
    let (operands, op_sel, op_sel_hi) = fields(wave)?;
    let width = function.result.width();
    let mut results = [0; LANES];
    for is_high in [false, true] {
        let mut values = [[0; LANES]; 3];
        for (index, &kind) in function.sources.iter().enumerate() {
            // The move takes its high half from the second source, and selects only by `op_sel`.
            let (from, select) = match (is_high, is_move) {
                (false, _) => (index, op_sel),
                (true, true) => (1, op_sel),
                (true, false) => (index, op_sel_hi),
            };
            // `neg_hi` is where VOP3 has `abs`.
            let source = operands.sources[from];
            let neg = if is_high { source.abs } else { source.neg };
            let source = Source { abs: false, neg, ..source };
            values[index] = read_half(wave, source, kind, bit(select, from as u32))?;
        }
        let mut halves = apply(function, &values);
        finish(wave, &mut halves, &operands, function.result)?;
        for (result, half) in results.iter_mut().zip(halves) {
            *result |= half << (width * u32::from(is_high));
        }
    }
    write(wave, &results, &operands, Kind::Unsigned(2 * width), wave.exec());
    Ok(())
}

pub fn run_mixed(wave: &mut Wave, function: &Function, writes_high: bool) -> Result<(), Fault> {
    let (mut operands, is_high, is_half) = fields(wave)?;
    let (half, single) = (Kind::Float(16), Kind::Float(32));
    let mut values = [[0; LANES]; 3];
    for ((index, source), values) in (0..).zip(operands.sources).zip(&mut values) {
        *values = match bit(is_half, index) {
            true => read_half(wave, source, half, bit(is_high, index))?
                .map(|raw| single.narrow(half.widen(raw))),
            false => read(wave, &source, single)?,
        };
    }
    let mut results = apply(function, &values);
    finish(wave, &mut results, &operands, function.result)?;
    if function.result == half {
        operands.part = Some(Part::half(writes_high));
        operands.preserves = true;
    }
    write(wave, &results, &operands, function.result, wave.exec());
    Ok(())
}
