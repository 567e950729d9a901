//! Scalar arithmetic. A `bool` source is SCC, and so is a `bool` result.

use super::Fault;
use super::integer_ops::{extract, leading_sign, position};
use super::table::{Function, Kind, Row, bits, functions};
use super::vector::{RESULT, SOURCE, flush_denormals};
use super::wave::{EXEC, Wave};

type Table = &'static [Row<Function>];

pub static TABLE: Table = functions! {
    s_add_u32 | s_add_co_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_add(b);
    s_sub_u32 | s_sub_co_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_sub(b);
    s_add_i32 | s_add_co_i32(a: i32, b: i32) -> (i32, bool) = a.overflowing_add(b);
    s_sub_i32 | s_sub_co_i32(a: i32, b: i32) -> (i32, bool) = a.overflowing_sub(b);
    s_addc_u32 | s_add_co_ci_u32(a: u32, b: u32, scc: bool) -> (u32, bool) = a.carrying_add(b, scc);
    s_subb_u32 | s_sub_co_ci_u32(a: u32, b: u32, scc: bool) -> (u32, bool) = a.borrowing_sub(b, scc);
    s_min_i32(a: i32, b: i32) -> (i32, bool) = (a.min(b), a < b);
    s_min_u32(a: u32, b: u32) -> (u32, bool) = (a.min(b), a < b);
    s_max_i32(a: i32, b: i32) -> (i32, bool) = (a.max(b), a >= b);
    s_max_u32(a: u32, b: u32) -> (u32, bool) = (a.max(b), a >= b);
    s_cselect_b32(a: u32, b: u32, scc: bool) -> u32 = if scc { a } else { b };
    s_cselect_b64(a: u64, b: u64, scc: bool) -> u64 = if scc { a } else { b };
    s_and_b32(a: u32, b: u32) -> (u32, bool) = tested(a & b);
    s_and_b64(a: u64, b: u64) -> (u64, bool) = tested(a & b);
    s_or_b32(a: u32, b: u32) -> (u32, bool) = tested(a | b);
    s_or_b64(a: u64, b: u64) -> (u64, bool) = tested(a | b);
    s_xor_b32(a: u32, b: u32) -> (u32, bool) = tested(a ^ b);
    s_xor_b64(a: u64, b: u64) -> (u64, bool) = tested(a ^ b);
    s_andn2_b32 | s_and_not1_b32(a: u32, b: u32) -> (u32, bool) = tested(a & !b);
    s_andn2_b64 | s_and_not1_b64(a: u64, b: u64) -> (u64, bool) = tested(a & !b);
    s_orn2_b32 | s_or_not1_b32(a: u32, b: u32) -> (u32, bool) = tested(a | !b);
    s_orn2_b64 | s_or_not1_b64(a: u64, b: u64) -> (u64, bool) = tested(a | !b);
    s_nand_b32(a: u32, b: u32) -> (u32, bool) = tested(!(a & b));
    s_nand_b64(a: u64, b: u64) -> (u64, bool) = tested(!(a & b));
    s_nor_b32(a: u32, b: u32) -> (u32, bool) = tested(!(a | b));
    s_nor_b64(a: u64, b: u64) -> (u64, bool) = tested(!(a | b));
    s_xnor_b32(a: u32, b: u32) -> (u32, bool) = tested(!(a ^ b));
    s_xnor_b64(a: u64, b: u64) -> (u64, bool) = tested(!(a ^ b));
    s_lshl_b32(a: u32, b: u32) -> (u32, bool) = tested(a.wrapping_shl(b));
    s_lshl_b64(a: u64, b: u32) -> (u64, bool) = tested(a.wrapping_shl(b));
    s_lshr_b32(a: u32, b: u32) -> (u32, bool) = tested(a.wrapping_shr(b));
    s_lshr_b64(a: u64, b: u32) -> (u64, bool) = tested(a.wrapping_shr(b));
    s_ashr_i32(a: i32, b: u32) -> (i32, bool) = tested(a.wrapping_shr(b));
    s_ashr_i64(a: i64, b: u32) -> (i64, bool) = tested(a.wrapping_shr(b));
    s_bfm_b32(a: u32, b: u32) -> u32 = (1u32.wrapping_shl(a) - 1).wrapping_shl(b);
    s_bfm_b64(a: u32, b: u32) -> u64 = (1u64.wrapping_shl(a) - 1).wrapping_shl(b);
    s_mul_i32(a: i32, b: i32) -> i32 = a.wrapping_mul(b);
    s_add_nc_u64(a: u64, b: u64) -> u64 = a.wrapping_add(b);
    s_sub_nc_u64(a: u64, b: u64) -> u64 = a.wrapping_sub(b);
    s_mul_u64(a: u64, b: u64) -> u64 = a.wrapping_mul(b);
    s_bfe_u32(a: u32, b: u32) -> (u32, bool) = tested(field(a.into(), b, 31, false) as u32);
    s_bfe_i32(a: i32, b: u32) -> (u32, bool) = tested(field(a.into(), b, 31, true) as u32);
    s_bfe_u64(a: u64, b: u32) -> (u64, bool) = tested(field(a.into(), b, 63, false));
    s_bfe_i64(a: i64, b: u32) -> (u64, bool) = tested(field(a.into(), b, 63, true));
    s_mul_hi_u32(a: u32, b: u32) -> u32 = a.carrying_mul(b, 0).1;
    s_mul_hi_i32(a: i32, b: i32) -> i32 = ((i64::from(a) * i64::from(b)) >> 32) as i32;
    s_lshl1_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 1, b);
    s_lshl2_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 2, b);
    s_lshl3_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 3, b);
    s_lshl4_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 4, b);
    s_pack_ll_b32_b16(a: u32, b: u32) -> u32 = a & 0xffff | b << 16;
    s_pack_lh_b32_b16(a: u32, b: u32) -> u32 = a & 0xffff | b & 0xffff_0000;
    s_pack_hl_b32_b16(a: u32, b: u32) -> u32 = a >> 16 | b << 16;
    s_pack_hh_b32_b16(a: u32, b: u32) -> u32 = a >> 16 | b & 0xffff_0000;

    // In SOP1, a second source is the destination's old value.
    s_mov_b32(a: u32) -> u32 = a;
    s_mov_b64(a: u64) -> u64 = a;
    s_cmov_b32(a: u32, old: u32, scc: bool) -> u32 = if scc { a } else { old };
    s_cmov_b64(a: u64, old: u64, scc: bool) -> u64 = if scc { a } else { old };
    s_not_b32(a: u32) -> (u32, bool) = tested(!a);
    s_not_b64(a: u64) -> (u64, bool) = tested(!a);
    s_brev_b32(a: u32) -> u32 = a.reverse_bits();
    s_brev_b64(a: u64) -> u64 = a.reverse_bits();
    s_bcnt0_i32_b32(a: u32) -> (u32, bool) = tested(a.count_zeros());
    s_bcnt0_i32_b64(a: u64) -> (u32, bool) = tested(a.count_zeros());
    s_bcnt1_i32_b32(a: u32) -> (u32, bool) = tested(a.count_ones());
    s_bcnt1_i32_b64(a: u64) -> (u32, bool) = tested(a.count_ones());
    s_ff1_i32_b32 | s_ctz_i32_b32(a: u32) -> u32 = position(a.trailing_zeros(), 32);
    s_ff1_i32_b64 | s_ctz_i32_b64(a: u64) -> u32 = position(a.trailing_zeros(), 64);
    s_flbit_i32_b32 | s_clz_i32_u32(a: u32) -> u32 = position(a.leading_zeros(), 32);
    s_flbit_i32_b64 | s_clz_i32_u64(a: u64) -> u32 = position(a.leading_zeros(), 64);
    s_flbit_i32 | s_cls_i32(a: i32) -> u32 = leading_sign(a);
    s_sext_i32_i8(a: u32) -> i32 = (a as i8).into();
    s_sext_i32_i16(a: u32) -> i32 = (a as i16).into();
    s_bitset0_b32(a: u32, old: u32) -> u32 = old & !1u32.wrapping_shl(a);
    s_bitset0_b64(a: u32, old: u64) -> u64 = old & !1u64.wrapping_shl(a);
    s_bitset1_b32(a: u32, old: u32) -> u32 = old | 1u32.wrapping_shl(a);
    s_bitset1_b64(a: u32, old: u64) -> u64 = old | 1u64.wrapping_shl(a);
    s_abs_i32(a: i32) -> (i32, bool) = tested(a.wrapping_abs());

    s_cmp_eq_i32(a: i32, b: i32) -> bool = a == b;
    s_cmp_lg_i32(a: i32, b: i32) -> bool = a != b;
    s_cmp_gt_i32(a: i32, b: i32) -> bool = a > b;
    s_cmp_ge_i32(a: i32, b: i32) -> bool = a >= b;
    s_cmp_lt_i32(a: i32, b: i32) -> bool = a < b;
    s_cmp_le_i32(a: i32, b: i32) -> bool = a <= b;
    s_cmp_eq_u32(a: u32, b: u32) -> bool = a == b;
    s_cmp_lg_u32(a: u32, b: u32) -> bool = a != b;
    s_cmp_gt_u32(a: u32, b: u32) -> bool = a > b;
    s_cmp_ge_u32(a: u32, b: u32) -> bool = a >= b;
    s_cmp_lt_u32(a: u32, b: u32) -> bool = a < b;
    s_cmp_le_u32(a: u32, b: u32) -> bool = a <= b;
    s_bitcmp0_b32(a: u32, b: u32) -> bool = a.wrapping_shr(b) & 1 == 0;
    s_bitcmp1_b32(a: u32, b: u32) -> bool = a.wrapping_shr(b) & 1 == 1;
    s_bitcmp0_b64(a: u64, b: u32) -> bool = a.wrapping_shr(b) & 1 == 0;
    s_bitcmp1_b64(a: u64, b: u32) -> bool = a.wrapping_shr(b) & 1 == 1;
    s_cmp_eq_u64(a: u64, b: u64) -> bool = a == b;
    s_cmp_lg_u64(a: u64, b: u64) -> bool = a != b;

    // In SOPK, the sources are the destination's old value and the 16-bit constant.
    s_movk_i32(_: i32, k: i16) -> i32 = k.into();
    s_cmovk_i32(a: i32, k: i16, scc: bool) -> i32 = if scc { k.into() } else { a };
    s_cmpk_eq_i32(a: i32, k: i16) -> bool = a == k.into();
    s_cmpk_lg_i32(a: i32, k: i16) -> bool = a != k.into();
    s_cmpk_gt_i32(a: i32, k: i16) -> bool = a > k.into();
    s_cmpk_ge_i32(a: i32, k: i16) -> bool = a >= k.into();
    s_cmpk_lt_i32(a: i32, k: i16) -> bool = a < k.into();
    s_cmpk_le_i32(a: i32, k: i16) -> bool = a <= k.into();
    s_cmpk_eq_u32(a: u32, k: u32) -> bool = a == k;
    s_cmpk_lg_u32(a: u32, k: u32) -> bool = a != k;
    s_cmpk_gt_u32(a: u32, k: u32) -> bool = a > k;
    s_cmpk_ge_u32(a: u32, k: u32) -> bool = a >= k;
    s_cmpk_lt_u32(a: u32, k: u32) -> bool = a < k;
    s_cmpk_le_u32(a: u32, k: u32) -> bool = a <= k;
    s_addk_i32 | s_addk_co_i32(a: i32, k: i16) -> (i32, bool) = a.overflowing_add(k.into());
    s_mulk_i32(a: i32, k: i16) -> i32 = a.wrapping_mul(k.into());
};

/// The instructions that save EXEC and put their result in it.
pub static SAVE_EXEC: Table = functions! {
    s_and_saveexec_b32(a: u32, exec: u32) -> u32 = a & exec;
    s_and_saveexec_b64(a: u64, exec: u64) -> u64 = a & exec;
    s_or_saveexec_b32(a: u32, exec: u32) -> u32 = a | exec;
    s_or_saveexec_b64(a: u64, exec: u64) -> u64 = a | exec;
    s_xor_saveexec_b32(a: u32, exec: u32) -> u32 = a ^ exec;
    s_xor_saveexec_b64(a: u64, exec: u64) -> u64 = a ^ exec;
    s_andn2_saveexec_b32 | s_and_not1_saveexec_b32(a: u32, exec: u32) -> u32 = a & !exec;
    s_andn2_saveexec_b64 | s_and_not1_saveexec_b64(a: u64, exec: u64) -> u64 = a & !exec;
    s_orn2_saveexec_b32 | s_or_not1_saveexec_b32(a: u32, exec: u32) -> u32 = a | !exec;
    s_orn2_saveexec_b64 | s_or_not1_saveexec_b64(a: u64, exec: u64) -> u64 = a | !exec;
};

fn tested<T: Copy + Default + PartialEq>(value: T) -> (T, bool) {
    (value, value != T::default())
}

fn field(value: i128, place: u32, offset_mask: u32, is_signed: bool) -> u64 {
    extract(value, place & offset_mask, bits(place, 16, 7), is_signed)
}

fn shift_add(a: u32, shift: u32, b: u32) -> (u32, bool) {
    let (low, high) = a.carrying_mul(1 << shift, b);
    (low, high != 0)
}

/// Where a scalar source comes from.
#[derive(Clone, Copy)]
pub enum Source {
    Operand(u32),
    Constant(u32),
}

pub fn destination(wave: &Wave) -> u32 {
    bits(wave.words[0], 16, 7)
}

pub fn run(wave: &mut Wave, function: &Function, sources: [Source; 3]) -> Result<(), Fault> {
    let mut values = [0; 3];
    for ((value, source), &kind) in values.iter_mut().zip(sources).zip(function.sources) {
        *value = match source {
            Source::Operand(operand) => wave.scalar(operand, kind)?,
            Source::Constant(constant) => constant.into(),
        };
        flush_denormals(wave, std::slice::from_mut(value), kind, SOURCE);
    }
    wave.require(!function.result.is_float() || wave.rounds_to_nearest())?;
    let (mut result, flag) = (function.apply)(values[0], values[1], values[2]);
    flush_denormals(wave, std::slice::from_mut(&mut result), function.result, RESULT);
    match function.result {
        Kind::Flag => wave.scc = result != 0,
        kind => wave.set_scalar(destination(wave), kind, result),
    }
    if function.has_flag {
        wave.scc = flag;
    }
    Ok(())
}

pub fn save_exec(wave: &mut Wave, function: &Function) -> Result<(), Fault> {
    let kind = function.result;
    let source = wave.scalar(bits(wave.words[0], 0, 8), kind)?;
    let saved = wave.scalar(EXEC, kind)?;
    let (exec, _) = (function.apply)(source, saved, 0);
    wave.set_scalar(destination(wave), kind, saved);
    wave.set_scalar(EXEC, kind, exec);
    wave.scc = exec != 0;
    Ok(())
}
