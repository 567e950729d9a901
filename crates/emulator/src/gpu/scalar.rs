//! Scalar arithmetic. A `bool` source is SCC, and so is a `bool` result.

use super::Fault;
use super::integer_ops::{extract, leading_sign, position};
use super::table::{Function, Kind, Row, bits, functions};
use super::wave::{EXEC, Wave};

type Table = &'static [Row<Function>];

pub static SOP2: Table = functions! {
    0 s_add_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_add(b);
    1 s_sub_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_sub(b);
    2 s_add_i32(a: i32, b: i32) -> (i32, bool) = a.overflowing_add(b);
    3 s_sub_i32(a: i32, b: i32) -> (i32, bool) = a.overflowing_sub(b);
    4 s_addc_u32(a: u32, b: u32, scc: bool) -> (u32, bool) = a.carrying_add(b, scc);
    5 s_subb_u32(a: u32, b: u32, scc: bool) -> (u32, bool) = a.borrowing_sub(b, scc);
    6 s_min_i32(a: i32, b: i32) -> (i32, bool) = (a.min(b), a < b);
    7 s_min_u32(a: u32, b: u32) -> (u32, bool) = (a.min(b), a < b);
    8 s_max_i32(a: i32, b: i32) -> (i32, bool) = (a.max(b), a > b);
    9 s_max_u32(a: u32, b: u32) -> (u32, bool) = (a.max(b), a > b);
    10 s_cselect_b32(a: u32, b: u32, scc: bool) -> u32 = if scc { a } else { b };
    11 s_cselect_b64(a: u64, b: u64, scc: bool) -> u64 = if scc { a } else { b };
    12 s_and_b32(a: u32, b: u32) -> (u32, bool) = tested(a & b);
    13 s_and_b64(a: u64, b: u64) -> (u64, bool) = tested(a & b);
    14 s_or_b32(a: u32, b: u32) -> (u32, bool) = tested(a | b);
    15 s_or_b64(a: u64, b: u64) -> (u64, bool) = tested(a | b);
    16 s_xor_b32(a: u32, b: u32) -> (u32, bool) = tested(a ^ b);
    17 s_xor_b64(a: u64, b: u64) -> (u64, bool) = tested(a ^ b);
    18 s_andn2_b32(a: u32, b: u32) -> (u32, bool) = tested(a & !b);
    19 s_andn2_b64(a: u64, b: u64) -> (u64, bool) = tested(a & !b);
    20 s_orn2_b32(a: u32, b: u32) -> (u32, bool) = tested(a | !b);
    21 s_orn2_b64(a: u64, b: u64) -> (u64, bool) = tested(a | !b);
    22 s_nand_b32(a: u32, b: u32) -> (u32, bool) = tested(!(a & b));
    23 s_nand_b64(a: u64, b: u64) -> (u64, bool) = tested(!(a & b));
    24 s_nor_b32(a: u32, b: u32) -> (u32, bool) = tested(!(a | b));
    25 s_nor_b64(a: u64, b: u64) -> (u64, bool) = tested(!(a | b));
    26 s_xnor_b32(a: u32, b: u32) -> (u32, bool) = tested(!(a ^ b));
    27 s_xnor_b64(a: u64, b: u64) -> (u64, bool) = tested(!(a ^ b));
    28 s_lshl_b32(a: u32, b: u32) -> (u32, bool) = tested(a.wrapping_shl(b));
    29 s_lshl_b64(a: u64, b: u32) -> (u64, bool) = tested(a.wrapping_shl(b));
    30 s_lshr_b32(a: u32, b: u32) -> (u32, bool) = tested(a.wrapping_shr(b));
    31 s_lshr_b64(a: u64, b: u32) -> (u64, bool) = tested(a.wrapping_shr(b));
    32 s_ashr_i32(a: i32, b: u32) -> (i32, bool) = tested(a.wrapping_shr(b));
    33 s_ashr_i64(a: i64, b: u32) -> (i64, bool) = tested(a.wrapping_shr(b));
    34 s_bfm_b32(a: u32, b: u32) -> u32 = (1u32.wrapping_shl(a) - 1).wrapping_shl(b);
    35 s_bfm_b64(a: u32, b: u32) -> u64 = (1u64.wrapping_shl(a) - 1).wrapping_shl(b);
    36 s_mul_i32(a: i32, b: i32) -> i32 = a.wrapping_mul(b);
    37 s_bfe_u32(a: u32, b: u32) -> (u32, bool) = tested(field(a.into(), b, 31, false) as u32);
    38 s_bfe_i32(a: i32, b: u32) -> (u32, bool) = tested(field(a.into(), b, 31, true) as u32);
    39 s_bfe_u64(a: u64, b: u32) -> (u64, bool) = tested(field(a.into(), b, 63, false));
    40 s_bfe_i64(a: i64, b: u32) -> (u64, bool) = tested(field(a.into(), b, 63, true));
    44 s_mul_hi_u32(a: u32, b: u32) -> u32 = a.carrying_mul(b, 0).1;
    45 s_mul_hi_i32(a: i32, b: i32) -> i32 = ((i64::from(a) * i64::from(b)) >> 32) as i32;
    46 s_lshl1_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 1, b);
    47 s_lshl2_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 2, b);
    48 s_lshl3_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 3, b);
    49 s_lshl4_add_u32(a: u32, b: u32) -> (u32, bool) = shift_add(a, 4, b);
    50 s_pack_ll_b32_b16(a: u32, b: u32) -> u32 = a & 0xffff | b << 16;
    51 s_pack_lh_b32_b16(a: u32, b: u32) -> u32 = a & 0xffff | b & 0xffff_0000;
    52 s_pack_hh_b32_b16(a: u32, b: u32) -> u32 = a >> 16 | b & 0xffff_0000;
};

/// A second source is the destination's old value.
pub static SOP1: Table = functions! {
    0 s_mov_b32(a: u32) -> u32 = a;
    1 s_mov_b64(a: u64) -> u64 = a;
    2 s_cmov_b32(a: u32, old: u32, scc: bool) -> u32 = if scc { a } else { old };
    3 s_cmov_b64(a: u64, old: u64, scc: bool) -> u64 = if scc { a } else { old };
    4 s_not_b32(a: u32) -> (u32, bool) = tested(!a);
    5 s_not_b64(a: u64) -> (u64, bool) = tested(!a);
    8 s_brev_b32(a: u32) -> u32 = a.reverse_bits();
    9 s_brev_b64(a: u64) -> u64 = a.reverse_bits();
    10 s_bcnt0_i32_b32(a: u32) -> (u32, bool) = tested(a.count_zeros());
    11 s_bcnt0_i32_b64(a: u64) -> (u32, bool) = tested(a.count_zeros());
    12 s_bcnt1_i32_b32(a: u32) -> (u32, bool) = tested(a.count_ones());
    13 s_bcnt1_i32_b64(a: u64) -> (u32, bool) = tested(a.count_ones());
    16 s_ff1_i32_b32(a: u32) -> u32 = position(a.trailing_zeros(), 32);
    17 s_ff1_i32_b64(a: u64) -> u32 = position(a.trailing_zeros(), 64);
    18 s_flbit_i32_b32(a: u32) -> u32 = position(a.leading_zeros(), 32);
    19 s_flbit_i32_b64(a: u64) -> u32 = position(a.leading_zeros(), 64);
    20 s_flbit_i32(a: i32) -> u32 = leading_sign(a);
    22 s_sext_i32_i8(a: u32) -> i32 = (a as i8).into();
    23 s_sext_i32_i16(a: u32) -> i32 = (a as i16).into();
    24 s_bitset0_b32(a: u32, old: u32) -> u32 = old & !1u32.wrapping_shl(a);
    25 s_bitset0_b64(a: u32, old: u64) -> u64 = old & !1u64.wrapping_shl(a);
    26 s_bitset1_b32(a: u32, old: u32) -> u32 = old | 1u32.wrapping_shl(a);
    27 s_bitset1_b64(a: u32, old: u64) -> u64 = old | 1u64.wrapping_shl(a);
    48 s_abs_i32(a: i32) -> (i32, bool) = tested(a.wrapping_abs());
};

/// The SOP1 instructions that save EXEC and put their result in it.
pub static SAVE_EXEC: Table = functions! {
    32 s_and_saveexec_b64(a: u64, exec: u64) -> u64 = a & exec;
    33 s_or_saveexec_b64(a: u64, exec: u64) -> u64 = a | exec;
    34 s_xor_saveexec_b64(a: u64, exec: u64) -> u64 = a ^ exec;
    35 s_andn2_saveexec_b64(a: u64, exec: u64) -> u64 = a & !exec;
    36 s_orn2_saveexec_b64(a: u64, exec: u64) -> u64 = a | !exec;
};

pub static SOPC: Table = functions! {
    0 s_cmp_eq_i32(a: i32, b: i32) -> bool = a == b;
    1 s_cmp_lg_i32(a: i32, b: i32) -> bool = a != b;
    2 s_cmp_gt_i32(a: i32, b: i32) -> bool = a > b;
    3 s_cmp_ge_i32(a: i32, b: i32) -> bool = a >= b;
    4 s_cmp_lt_i32(a: i32, b: i32) -> bool = a < b;
    5 s_cmp_le_i32(a: i32, b: i32) -> bool = a <= b;
    6 s_cmp_eq_u32(a: u32, b: u32) -> bool = a == b;
    7 s_cmp_lg_u32(a: u32, b: u32) -> bool = a != b;
    8 s_cmp_gt_u32(a: u32, b: u32) -> bool = a > b;
    9 s_cmp_ge_u32(a: u32, b: u32) -> bool = a >= b;
    10 s_cmp_lt_u32(a: u32, b: u32) -> bool = a < b;
    11 s_cmp_le_u32(a: u32, b: u32) -> bool = a <= b;
    12 s_bitcmp0_b32(a: u32, b: u32) -> bool = a.wrapping_shr(b) & 1 == 0;
    13 s_bitcmp1_b32(a: u32, b: u32) -> bool = a.wrapping_shr(b) & 1 == 1;
    14 s_bitcmp0_b64(a: u64, b: u32) -> bool = a.wrapping_shr(b) & 1 == 0;
    15 s_bitcmp1_b64(a: u64, b: u32) -> bool = a.wrapping_shr(b) & 1 == 1;
    18 s_cmp_eq_u64(a: u64, b: u64) -> bool = a == b;
    19 s_cmp_lg_u64(a: u64, b: u64) -> bool = a != b;
};

/// The sources are the destination's old value and the 16-bit constant.
pub static SOPK: Table = functions! {
    0 s_movk_i32(_: i32, k: i16) -> i32 = k.into();
    1 s_cmovk_i32(a: i32, k: i16, scc: bool) -> i32 = if scc { k.into() } else { a };
    2 s_cmpk_eq_i32(a: i32, k: i16) -> bool = a == k.into();
    3 s_cmpk_lg_i32(a: i32, k: i16) -> bool = a != k.into();
    4 s_cmpk_gt_i32(a: i32, k: i16) -> bool = a > k.into();
    5 s_cmpk_ge_i32(a: i32, k: i16) -> bool = a >= k.into();
    6 s_cmpk_lt_i32(a: i32, k: i16) -> bool = a < k.into();
    7 s_cmpk_le_i32(a: i32, k: i16) -> bool = a <= k.into();
    8 s_cmpk_eq_u32(a: u32, k: u32) -> bool = a == k;
    9 s_cmpk_lg_u32(a: u32, k: u32) -> bool = a != k;
    10 s_cmpk_gt_u32(a: u32, k: u32) -> bool = a > k;
    11 s_cmpk_ge_u32(a: u32, k: u32) -> bool = a >= k;
    12 s_cmpk_lt_u32(a: u32, k: u32) -> bool = a < k;
    13 s_cmpk_le_u32(a: u32, k: u32) -> bool = a <= k;
    14 s_addk_i32(a: i32, k: i16) -> (i32, bool) = a.overflowing_add(k.into());
    15 s_mulk_i32(a: i32, k: i16) -> i32 = a.wrapping_mul(k.into());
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

pub fn run(wave: &mut Wave, function: &Function, sources: [Source; 2]) -> Result<(), Fault> {
    let mut values = [0, 0, wave.scc.into()];
    for ((value, source), &kind) in values.iter_mut().zip(sources).zip(function.sources) {
        *value = match source {
            Source::Operand(operand) => wave.scalar(operand, kind)?,
            Source::Constant(constant) => constant.into(),
        };
    }
    let (result, flag) = (function.apply)(values[0], values[1], values[2]);
    match function.result.width() {
        1 => wave.scc = result != 0,
        64 => wave.set_pair(destination(wave), result),
        _ => wave.set_sgpr(destination(wave), result as u32),
    }
    if function.has_flag {
        wave.scc = flag;
    }
    Ok(())
}

pub fn save_exec(wave: &mut Wave, function: &Function) -> Result<(), Fault> {
    let source = wave.scalar(bits(wave.words[0], 0, 8), Kind::Unsigned(64))?;
    let (exec, _) = (function.apply)(source, wave.exec(), 0);
    wave.set_pair(destination(wave), wave.exec());
    wave.set_pair(EXEC, exec);
    wave.scc = exec != 0;
    Ok(())
}
