//! Vector integer arithmetic, by VOP3 opcode.
//!
//! A `bool` is the lane's bit of a mask. A third source of a VOP2 instruction is VCC if it is a
//! `bool`, and otherwise the destination.

use super::table::{Function, Row, bit, functions};
use super::wave::join;

pub static TABLE: &[Row<Function>] = functions! {
    0x100 v_cndmask_b32(a: u32, b: u32, mask: bool) -> u32 = if mask { b } else { a };
    0x106 v_mul_i32_i24(a: i32, b: i32) -> i32 = signed_24(a, b) as i32;
    0x107 v_mul_hi_i32_i24(a: i32, b: i32) -> i32 = (signed_24(a, b) >> 32) as i32;
    0x108 v_mul_u32_u24(a: u32, b: u32) -> u32 = unsigned_24(a, b) as u32;
    0x109 v_mul_hi_u32_u24(a: u32, b: u32) -> u32 = (unsigned_24(a, b) >> 32) as u32;
    0x10c v_min_i32(a: i32, b: i32) -> i32 = a.min(b);
    0x10d v_max_i32(a: i32, b: i32) -> i32 = a.max(b);
    0x10e v_min_u32(a: u32, b: u32) -> u32 = a.min(b);
    0x10f v_max_u32(a: u32, b: u32) -> u32 = a.max(b);
    0x110 v_lshrrev_b32(a: u32, b: u32) -> u32 = b.wrapping_shr(a);
    0x111 v_ashrrev_i32(a: u32, b: i32) -> i32 = b.wrapping_shr(a);
    0x112 v_lshlrev_b32(a: u32, b: u32) -> u32 = b.wrapping_shl(a);
    0x113 v_and_b32(a: u32, b: u32) -> u32 = a & b;
    0x114 v_or_b32(a: u32, b: u32) -> u32 = a | b;
    0x115 v_xor_b32(a: u32, b: u32) -> u32 = a ^ b;
    0x119 v_add_co_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_add(b);
    0x11a v_sub_co_u32(a: u32, b: u32) -> (u32, bool) = a.overflowing_sub(b);
    0x11b v_subrev_co_u32(a: u32, b: u32) -> (u32, bool) = b.overflowing_sub(a);
    0x11c v_addc_co_u32(a: u32, b: u32, carry: bool) -> (u32, bool) = a.carrying_add(b, carry);
    0x11d v_subb_co_u32(a: u32, b: u32, carry: bool) -> (u32, bool) = a.borrowing_sub(b, carry);
    0x11e v_subbrev_co_u32(a: u32, b: u32, carry: bool) -> (u32, bool) = b.borrowing_sub(a, carry);
    0x126 v_add_u16(a: u16, b: u16) -> u16 = a.wrapping_add(b);
    0x127 v_sub_u16(a: u16, b: u16) -> u16 = a.wrapping_sub(b);
    0x128 v_subrev_u16(a: u16, b: u16) -> u16 = b.wrapping_sub(a);
    0x129 v_mul_lo_u16(a: u16, b: u16) -> u16 = a.wrapping_mul(b);
    0x12a v_lshlrev_b16(a: u16, b: u16) -> u16 = b << (a & 15);
    0x12b v_lshrrev_b16(a: u16, b: u16) -> u16 = b >> (a & 15);
    0x12c v_ashrrev_i16(a: u16, b: i16) -> i16 = b >> (a & 15);
    0x12f v_max_u16(a: u16, b: u16) -> u16 = a.max(b);
    0x130 v_max_i16(a: i16, b: i16) -> i16 = a.max(b);
    0x131 v_min_u16(a: u16, b: u16) -> u16 = a.min(b);
    0x132 v_min_i16(a: i16, b: i16) -> i16 = a.min(b);
    0x134 v_add_u32(a: u32, b: u32) -> u32 = a.wrapping_add(b);
    0x135 v_sub_u32(a: u32, b: u32) -> u32 = a.wrapping_sub(b);
    0x136 v_subrev_u32(a: u32, b: u32) -> u32 = b.wrapping_sub(a);
    0x13d [Gfx942] v_xnor_b32(a: u32, b: u32) -> u32 = !(a ^ b);
    0x141 v_mov_b32(a: u32) -> u32 = a;
    0x16b v_not_b32(a: u32) -> u32 = !a;
    0x16c v_bfrev_b32(a: u32) -> u32 = a.reverse_bits();
    0x16d v_ffbh_u32(a: u32) -> u32 = position(a.leading_zeros(), 32);
    0x16e v_ffbl_b32(a: u32) -> u32 = position(a.trailing_zeros(), 32);
    0x16f v_ffbh_i32(a: i32) -> u32 = leading_sign(a);
    0x178 [Gfx942] v_mov_b64(a: u64) -> u64 = a;
    0x1c2 v_mad_i32_i24(a: i32, b: i32, c: i32) -> i32 = (signed_24(a, b) as i32).wrapping_add(c);
    0x1c3 v_mad_u32_u24(a: u32, b: u32, c: u32) -> u32 = (unsigned_24(a, b) as u32).wrapping_add(c);
    0x1c8 v_bfe_u32(a: u32, b: u32, c: u32) -> u32 = extract(a.into(), b & 31, c & 31, false) as _;
    0x1c9 v_bfe_i32(a: i32, b: u32, c: u32) -> i32 = extract(a.into(), b & 31, c & 31, true) as _;
    0x1ca v_bfi_b32(a: u32, b: u32, c: u32) -> u32 = a & b | !a & c;
    0x1ce v_alignbit_b32(a: u32, b: u32, c: u32) -> u32 = (join(b, a) >> (c & 31)) as u32;
    0x1cf v_alignbyte_b32(a: u32, b: u32, c: u32) -> u32 = (join(b, a) >> (8 * (c & 3))) as u32;
    0x1d1 v_min3_i32(a: i32, b: i32, c: i32) -> i32 = a.min(b).min(c);
    0x1d2 v_min3_u32(a: u32, b: u32, c: u32) -> u32 = a.min(b).min(c);
    0x1d4 v_max3_i32(a: i32, b: i32, c: i32) -> i32 = a.max(b).max(c);
    0x1d5 v_max3_u32(a: u32, b: u32, c: u32) -> u32 = a.max(b).max(c);
    0x1d7 v_med3_i32(a: i32, b: i32, c: i32) -> i32 = c.clamp(a.min(b), a.max(b));
    0x1d8 v_med3_u32(a: u32, b: u32, c: u32) -> u32 = c.clamp(a.min(b), a.max(b));
    0x1dc v_sad_u32(a: u32, b: u32, c: u32) -> u32 = a.abs_diff(b).wrapping_add(c);
    0x1e8 v_mad_u64_u32(a: u32, b: u32, c: u64) -> (u64, bool) =
        c.overflowing_add(u64::from(a) * u64::from(b));
    0x1e9 v_mad_i64_i32(a: i32, b: i32, c: i64) -> (i64, bool) = {
        let sum = i128::from(a) * i128::from(b) + i128::from(c);
        (sum as i64, sum < 0)
    };
    0x1eb v_mad_legacy_u16(a: u16, b: u16, c: u16) -> u16 = a.wrapping_mul(b).wrapping_add(c);
    0x1ec v_mad_legacy_i16(a: i16, b: i16, c: i16) -> i16 = a.wrapping_mul(b).wrapping_add(c);
    0x1ed v_perm_b32(a: u32, b: u32, c: u32) -> u32 =
        u32::from_le_bytes(c.to_le_bytes().map(|selector| pick_byte(join(b, a), selector)));
    0x1f1 v_mad_u32_u16(a: u16, b: u16, c: u32) -> u32 = u32::from(a).carrying_mul(b.into(), c).0;
    0x1f3 v_xad_u32(a: u32, b: u32, c: u32) -> u32 = (a ^ b).wrapping_add(c);
    0x1f5 v_min3_i16(a: i16, b: i16, c: i16) -> i16 = a.min(b).min(c);
    0x1f6 v_min3_u16(a: u16, b: u16, c: u16) -> u16 = a.min(b).min(c);
    0x1f8 v_max3_i16(a: i16, b: i16, c: i16) -> i16 = a.max(b).max(c);
    0x1f9 v_max3_u16(a: u16, b: u16, c: u16) -> u16 = a.max(b).max(c);
    0x1fb v_med3_i16(a: i16, b: i16, c: i16) -> i16 = c.clamp(a.min(b), a.max(b));
    0x1fc v_med3_u16(a: u16, b: u16, c: u16) -> u16 = c.clamp(a.min(b), a.max(b));
    0x1fd v_lshl_add_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_shl(b).wrapping_add(c);
    0x1fe v_add_lshl_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_add(b).wrapping_shl(c);
    0x1ff v_add3_u32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_add(b).wrapping_add(c);
    0x200 v_lshl_or_b32(a: u32, b: u32, c: u32) -> u32 = a.wrapping_shl(b) | c;
    0x201 v_and_or_b32(a: u32, b: u32, c: u32) -> u32 = a & b | c;
    0x202 v_or3_b32(a: u32, b: u32, c: u32) -> u32 = a | b | c;
    0x204 v_mad_u16(a: u16, b: u16, c: u16) -> u16 = a.wrapping_mul(b).wrapping_add(c);
    0x205 v_mad_i16(a: i16, b: i16, c: i16) -> i16 = a.wrapping_mul(b).wrapping_add(c);
    0x208 [Gfx942] v_lshl_add_u64(a: u64, b: u32, c: u64) -> u64 = (a << (b & 7)).wrapping_add(c);
    0x285 v_mul_lo_u32(a: u32, b: u32) -> u32 = a.wrapping_mul(b);
    0x286 v_mul_hi_u32(a: u32, b: u32) -> u32 = a.carrying_mul(b, 0).1;
    0x287 v_mul_hi_i32(a: i32, b: i32) -> i32 = ((i64::from(a) * i64::from(b)) >> 32) as i32;
    0x28b v_bcnt_u32_b32(a: u32, b: u32) -> u32 = a.count_ones().wrapping_add(b);
    0x28f v_lshlrev_b64(a: u32, b: u64) -> u64 = b.wrapping_shl(a);
    0x290 v_lshrrev_b64(a: u32, b: u64) -> u64 = b.wrapping_shr(a);
    0x291 v_ashrrev_i64(a: u32, b: i64) -> i64 = b.wrapping_shr(a);
    0x293 v_bfm_b32(a: u32, b: u32) -> u32 = (1u32.wrapping_shl(a) - 1).wrapping_shl(b);
    0x297 v_cvt_pk_u16_u32(a: u32, b: u32) -> u32 = a.min(0xffff) | b.min(0xffff) << 16;
    0x29c v_add_i32(a: i32, b: i32) -> i32 = a.wrapping_add(b);
    0x29d v_sub_i32(a: i32, b: i32) -> i32 = a.wrapping_sub(b);
    0x29e v_add_i16(a: i16, b: i16) -> i16 = a.wrapping_add(b);
    0x29f v_sub_i16(a: i16, b: i16) -> i16 = a.wrapping_sub(b);
};

/// What the instructions above do when their clamp bit is set.
pub static SATURATING: &[Row<Function>] = functions! {
    0x126 v_add_u16(a: u16, b: u16) -> u16 = a.saturating_add(b);
    0x127 v_sub_u16(a: u16, b: u16) -> u16 = a.saturating_sub(b);
    0x134 v_add_u32(a: u32, b: u32) -> u32 = a.saturating_add(b);
    0x135 v_sub_u32(a: u32, b: u32) -> u32 = a.saturating_sub(b);
    0x29c v_add_i32(a: i32, b: i32) -> i32 = a.saturating_add(b);
    0x29d v_sub_i32(a: i32, b: i32) -> i32 = a.saturating_sub(b);
    0x29e v_add_i16(a: i16, b: i16) -> i16 = a.saturating_add(b);
    0x29f v_sub_i16(a: i16, b: i16) -> i16 = a.saturating_sub(b);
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
