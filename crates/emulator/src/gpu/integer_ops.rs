//! Vector integer arithmetic.
//!
//! A `bool` is the lane's bit of a mask. A third source of a VOP2 instruction is VCC if it is a
//! `bool`, and otherwise the destination.

use super::table::{Function, Row, bit, functions};
use super::wave::join;

pub static TABLE: &[Row<Function>] = functions! {
    v_cndmask_b32(a: u32, b: u32, mask: bool) -> u32 = if mask { b } else { a };
    v_cndmask_b16(a: u16, b: u16, mask: bool) -> u16 = if mask { b } else { a };
    v_mul_i32_i24(a: i32, b: i32) -> i32 = signed_24(a, b) as i32;
    v_mul_hi_i32_i24(a: i32, b: i32) -> i32 = (signed_24(a, b) >> 32) as i32;
    v_mul_u32_u24(a: u32, b: u32) -> u32 = unsigned_24(a, b) as u32;
    v_mul_hi_u32_u24(a: u32, b: u32) -> u32 = (unsigned_24(a, b) >> 32) as u32;
    v_min_i32(a: i32, b: i32) -> i32 = a.min(b);
    v_max_i32(a: i32, b: i32) -> i32 = a.max(b);
    v_min_u32(a: u32, b: u32) -> u32 = a.min(b);
    v_max_u32(a: u32, b: u32) -> u32 = a.max(b);
    v_lshrrev_b32(a: u32, b: u32) -> u32 = b.wrapping_shr(a);
    v_ashrrev_i32(a: u32, b: i32) -> i32 = b.wrapping_shr(a);
    v_lshlrev_b32(a: u32, b: u32) -> u32 = b.wrapping_shl(a);
    v_and_b32(a: u32, b: u32) -> u32 = a & b;
    v_or_b32(a: u32, b: u32) -> u32 = a | b;
    v_xor_b32(a: u32, b: u32) -> u32 = a ^ b;
    v_and_b16(a: u16, b: u16) -> u16 = a & b;
    v_or_b16(a: u16, b: u16) -> u16 = a | b;
    v_xor_b16(a: u16, b: u16) -> u16 = a ^ b;
    v_add_co_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_add(b);
    v_sub_co_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_sub(b);
    v_subrev_co_u32(a: u32, b: u32) -> (u32, bool) = b.overflowing_sub(a);
    v_addc_co_u32 | v_add_co_ci_u32(a: u32, b: u32, carry: bool) -> (u32, bool) = a.carrying_add(b, carry);
    v_subb_co_u32 | v_sub_co_ci_u32(a: u32, b: u32, carry: bool) -> (u32, bool) = a.borrowing_sub(b, carry);
    v_subbrev_co_u32 | v_subrev_co_ci_u32(a: u32, b: u32, carry: bool) -> (u32, bool) = b.borrowing_sub(a, carry);
    v_add_u16 | v_add_nc_u16(a: u16, b: u16) -> u16 = a.wrapping_add(b);
    v_sub_u16 | v_sub_nc_u16(a: u16, b: u16) -> u16 = a.wrapping_sub(b);
    v_subrev_u16(a: u16, b: u16) -> u16 = b.wrapping_sub(a);
    v_mul_lo_u16(a: u16, b: u16) -> u16 = a.wrapping_mul(b);
    v_lshlrev_b16(a: u16, b: u16) -> u16 = b << (a & 15);
    v_lshrrev_b16(a: u16, b: u16) -> u16 = b >> (a & 15);
    v_ashrrev_i16(a: u16, b: i16) -> i16 = b >> (a & 15);
    v_max_u16(a: u16, b: u16) -> u16 = a.max(b);
    v_max_i16(a: i16, b: i16) -> i16 = a.max(b);
    v_min_u16(a: u16, b: u16) -> u16 = a.min(b);
    v_min_i16(a: i16, b: i16) -> i16 = a.min(b);
    v_add_u32 | v_add_nc_u32(a: u32, b: u32) -> u32 = a.wrapping_add(b);
    v_sub_u32 | v_sub_nc_u32(a: u32, b: u32) -> u32 = a.wrapping_sub(b);
    v_subrev_u32 | v_subrev_nc_u32(a: u32, b: u32) -> u32 = b.wrapping_sub(a);
    v_xnor_b32(a: u32, b: u32) -> u32 = !(a ^ b);
    v_mov_b32(a: u32) -> u32 = a;
    v_mov_b16(a: u16) -> u16 = a;
    v_cvt_i32_i16(a: i16) -> i32 = a.into();
    v_cvt_u32_u16(a: u16) -> u32 = a.into();
    v_not_b16(a: u16) -> u16 = !a;
    v_not_b32(a: u32) -> u32 = !a;
    v_bfrev_b32(a: u32) -> u32 = a.reverse_bits();
    v_ffbh_u32 | v_clz_i32_u32(a: u32) -> u32 = position(a.leading_zeros(), 32);
    v_ffbl_b32 | v_ctz_i32_b32(a: u32) -> u32 = position(a.trailing_zeros(), 32);
    v_ffbh_i32 | v_cls_i32(a: i32) -> u32 = leading_sign(a);
    v_mov_b64(a: u64) -> u64 = a;
    v_mad_i32_i24(a: i32, b: i32, c: i32) -> i32 = (signed_24(a, b) as i32).wrapping_add(c);
    v_mad_u32_u24(a: u32, b: u32, c: u32) -> u32 = (unsigned_24(a, b) as u32).wrapping_add(c);
    v_bfe_u32(a: u32, b: u32, c: u32) -> u32 = extract(a.into(), b & 31, c & 31, false) as _;
    v_bfe_i32(a: i32, b: u32, c: u32) -> i32 = extract(a.into(), b & 31, c & 31, true) as _;
    v_bfi_b32(a: u32, b: u32, c: u32) -> u32 = a & b | !a & c;
    v_alignbit_b32(a: u32, b: u32, c: u32) -> u32 = (join(b, a) >> (c & 31)) as u32;
    v_alignbyte_b32(a: u32, b: u32, c: u32) -> u32 = (join(b, a) >> (8 * (c & 3))) as u32;
    v_min3_i32(a: i32, b: i32, c: i32) -> i32 = a.min(b).min(c);
    v_min3_u32(a: u32, b: u32, c: u32) -> u32 = a.min(b).min(c);
    v_max3_i32(a: i32, b: i32, c: i32) -> i32 = a.max(b).max(c);
    v_max3_u32(a: u32, b: u32, c: u32) -> u32 = a.max(b).max(c);
    v_minmax_i32(a: i32, b: i32, c: i32) -> i32 = a.min(b).max(c);
    v_minmax_u32(a: u32, b: u32, c: u32) -> u32 = a.min(b).max(c);
    v_maxmin_i32(a: i32, b: i32, c: i32) -> i32 = a.max(b).min(c);
    v_maxmin_u32(a: u32, b: u32, c: u32) -> u32 = a.max(b).min(c);
    v_med3_i32(a: i32, b: i32, c: i32) -> i32 = c.clamp(a.min(b), a.max(b));
    v_med3_u32(a: u32, b: u32, c: u32) -> u32 = c.clamp(a.min(b), a.max(b));
    v_sad_u32(a: u32, b: u32, c: u32) -> u32 = a.abs_diff(b).wrapping_add(c);
    v_mad_u64_u32 | v_mad_co_u64_u32(a: u32, b: u32, c: u64) -> (u64, bool) =
        c.overflowing_add(u64::from(a) * u64::from(b));
    v_mad_i64_i32 | v_mad_co_i64_i32(a: i32, b: i32, c: i64) -> (i64, bool) = {
        let sum = i128::from(a) * i128::from(b) + i128::from(c);
        (sum as i64, sum < 0)
    };
    v_mad_legacy_u16(a: u16, b: u16, c: u16) -> u16 = a.wrapping_mul(b).wrapping_add(c);
    v_mad_legacy_i16(a: i16, b: i16, c: i16) -> i16 = a.wrapping_mul(b).wrapping_add(c);
    v_perm_b32(a: u32, b: u32, c: u32) -> u32 =
        u32::from_le_bytes(c.to_le_bytes().map(|selector| pick_byte(join(b, a), selector)));
    v_mad_u32_u16(a: u16, b: u16, c: u32) -> u32 = u32::from(a).carrying_mul(b.into(), c).0;
    v_mad_i32_i16(a: i16, b: i16, c: i32) -> i32 = (i32::from(a) * i32::from(b)).wrapping_add(c);
    v_xad_u32(a: u32, b: u32, c: u32) -> u32 = (a ^ b).wrapping_add(c);
    v_min3_i16(a: i16, b: i16, c: i16) -> i16 = a.min(b).min(c);
    v_min3_u16(a: u16, b: u16, c: u16) -> u16 = a.min(b).min(c);
    v_max3_i16(a: i16, b: i16, c: i16) -> i16 = a.max(b).max(c);
    v_max3_u16(a: u16, b: u16, c: u16) -> u16 = a.max(b).max(c);
    v_med3_i16(a: i16, b: i16, c: i16) -> i16 = c.clamp(a.min(b), a.max(b));
    v_med3_u16(a: u16, b: u16, c: u16) -> u16 = c.clamp(a.min(b), a.max(b));
    v_lshl_add_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_shl(b).wrapping_add(c);
    v_add_lshl_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_add(b).wrapping_shl(c);
    v_add3_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_add(b).wrapping_add(c);
    v_lshl_or_b32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_shl(b) | c;
    v_and_or_b32(a: u32, b: u32, c: u32) -> u32 = a & b | c;
    v_or3_b32(a: u32, b: u32, c: u32) -> u32 = a | b | c;
    v_xor3_b32(a: u32, b: u32, c: u32) -> u32 = a ^ b ^ c;
    v_mad_u16(a: u16, b: u16, c: u16) -> u16 = a.wrapping_mul(b).wrapping_add(c);
    v_mad_i16(a: i16, b: i16, c: i16) -> i16 = a.wrapping_mul(b).wrapping_add(c);
    v_lshl_add_u64(a: u64, b: u32, c: u64) -> u64 = (a << (b & 7)).wrapping_add(c);
    v_mul_lo_u32(a: u32, b: u32) -> u32 = a.wrapping_mul(b);
    v_mul_hi_u32(a: u32, b: u32) -> u32 = a.carrying_mul(b, 0).1;
    v_mul_hi_i32(a: i32, b: i32) -> i32 = ((i64::from(a) * i64::from(b)) >> 32) as i32;
    v_bcnt_u32_b32(a: u32, b: u32) -> u32 = a.count_ones().wrapping_add(b);
    v_lshlrev_b64(a: u32, b: u64) -> u64 = b.wrapping_shl(a);
    v_lshrrev_b64(a: u32, b: u64) -> u64 = b.wrapping_shr(a);
    v_ashrrev_i64(a: u32, b: i64) -> i64 = b.wrapping_shr(a);
    v_bfm_b32(a: u32, b: u32) -> u32 = (1u32.wrapping_shl(a) - 1).wrapping_shl(b);
    v_cvt_pk_u16_u32(a: u32, b: u32) -> u32 = a.min(0xffff) | b.min(0xffff) << 16;
    v_add_i32 | v_add_nc_i32(a: i32, b: i32) -> i32 = a.wrapping_add(b);
    v_sub_i32 | v_sub_nc_i32(a: i32, b: i32) -> i32 = a.wrapping_sub(b);
    v_add_i16 | v_add_nc_i16(a: i16, b: i16) -> i16 = a.wrapping_add(b);
    v_sub_i16 | v_sub_nc_i16(a: i16, b: i16) -> i16 = a.wrapping_sub(b);
};

/// What the instructions above do when their clamp bit is set.
pub static SATURATING: &[Row<Function>] = functions! {
    v_add_u16 | v_add_nc_u16(a: u16, b: u16) -> u16 = a.saturating_add(b);
    v_sub_u16 | v_sub_nc_u16(a: u16, b: u16) -> u16 = a.saturating_sub(b);
    v_add_u32 | v_add_nc_u32(a: u32, b: u32) -> u32 = a.saturating_add(b);
    v_sub_u32 | v_sub_nc_u32(a: u32, b: u32) -> u32 = a.saturating_sub(b);
    v_add_i32 | v_add_nc_i32(a: i32, b: i32) -> i32 = a.saturating_add(b);
    v_sub_i32 | v_sub_nc_i32(a: i32, b: i32) -> i32 = a.saturating_sub(b);
    v_add_i16 | v_add_nc_i16(a: i16, b: i16) -> i16 = a.saturating_add(b);
    v_sub_i16 | v_sub_nc_i16(a: i16, b: i16) -> i16 = a.saturating_sub(b);
};

fn signed_24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

fn unsigned_24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

/// A count of zeros, or -1 if there was no bit to find.
pub fn position(zeros: u32, width: u32) -> u32 {
    if zeros == width { u32::MAX } else { zeros }
}

pub fn leading_sign(value: i32) -> u32 {
    position((value ^ value >> 31).leading_zeros(), 32)
}

/// A bit field, extended to 64 bits.
pub fn extract(value: i128, offset: u32, width: u32, is_signed: bool) -> u64 {
    let top = (value >> offset).unbounded_shl(128 - width);
    match is_signed {
        true => top.unbounded_shr(128 - width) as u64,
        false => (top as u128).unbounded_shr(128 - width) as u64,
    }
}

fn pick_byte(source: u64, selector: u8) -> u8 {
    let bytes = source.to_le_bytes();
    match usize::from(selector) {
        index @ 0..8 => bytes[index],
        sign @ 8..12 if !bit(bytes[2 * (sign - 8) + 1].into(), 7) => 0,
        12 => 0,
        _ => 0xff,
    }
}
