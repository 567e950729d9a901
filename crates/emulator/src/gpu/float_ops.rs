//! Vector floating-point arithmetic, by VOP3 opcode.
//!
//! Where the chip approximates (reciprocals, roots, logarithms), these give the host's value, so
//! the last bit can differ from hardware. Division is a fixed sequence of scale, refine and fix
//! up, whose result is the IEEE quotient. Here nothing is scaled, and the fix-up divides.

use std::f64::consts::TAU;

use half::f16;
use libm::{frexp, frexpf, ldexp, ldexpf};

use super::table::{Function, Row, functions};

pub static TABLE: &[Row<Function>] = functions! {
    0x101 v_add_f32(a: f32, b: f32) -> f32 = a + b;
    0x102 v_sub_f32(a: f32, b: f32) -> f32 = a - b;
    0x103 v_subrev_f32(a: f32, b: f32) -> f32 = b - a;
    0x104 [Gfx942] v_fmac_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
    0x105 v_mul_f32(a: f32, b: f32) -> f32 = a * b;
    0x10a v_min_f32(a: f32, b: f32) -> f32 = min(a, b) as f32;
    0x10b v_max_f32(a: f32, b: f32) -> f32 = max(a, b) as f32;
    0x116 [Gfx900] v_mac_f32(a: f32, b: f32, c: f32) -> f32 = mad(a, b, c);
    0x117 [Gfx900] v_madmk_f32(a: f32, k: f32, c: f32) -> f32 = mad(a, k, c);
    0x118 [Gfx900] v_madak_f32(a: f32, b: f32, k: f32) -> f32 = mad(a, b, k);
    0x117 [Gfx942] v_fmamk_f32(a: f32, k: f32, c: f32) -> f32 = a.mul_add(k, c);
    0x118 [Gfx942] v_fmaak_f32(a: f32, b: f32, k: f32) -> f32 = a.mul_add(b, k);
    0x11f v_add_f16(a: f16, b: f16) -> f16 = a + b;
    0x120 v_sub_f16(a: f16, b: f16) -> f16 = a - b;
    0x121 v_subrev_f16(a: f16, b: f16) -> f16 = b - a;
    0x122 v_mul_f16(a: f16, b: f16) -> f16 = a * b;
    0x12d v_max_f16(a: f16, b: f16) -> f16 = half(max(a, b));
    0x12e v_min_f16(a: f16, b: f16) -> f16 = half(min(a, b));
    0x133 v_ldexp_f16(a: f16, b: i16) -> f16 = half(ldexp(a.into(), b.into()));
    0x13b [Gfx942] v_fmac_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    0x143 v_cvt_i32_f64(a: f64) -> i32 = a as i32;
    0x144 v_cvt_f64_i32(a: i32) -> f64 = a.into();
    0x145 v_cvt_f32_i32(a: i32) -> f32 = a as f32;
    0x146 v_cvt_f32_u32(a: u32) -> f32 = a as f32;
    0x147 v_cvt_u32_f32(a: f32) -> u32 = a as u32;
    0x148 v_cvt_i32_f32(a: f32) -> i32 = a as i32;
    0x14a v_cvt_f16_f32(a: f32) -> f16 = f16::from_f32(a);
    0x14b v_cvt_f32_f16(a: f16) -> f32 = a.into();
    0x14f v_cvt_f32_f64(a: f64) -> f32 = a as f32;
    0x150 v_cvt_f64_f32(a: f32) -> f64 = a.into();
    0x151 v_cvt_f32_ubyte0(a: u32) -> f32 = a.to_le_bytes()[0].into();
    0x152 v_cvt_f32_ubyte1(a: u32) -> f32 = a.to_le_bytes()[1].into();
    0x153 v_cvt_f32_ubyte2(a: u32) -> f32 = a.to_le_bytes()[2].into();
    0x154 v_cvt_f32_ubyte3(a: u32) -> f32 = a.to_le_bytes()[3].into();
    0x155 v_cvt_u32_f64(a: f64) -> u32 = a as u32;
    0x156 v_cvt_f64_u32(a: u32) -> f64 = a.into();
    0x157 v_trunc_f64(a: f64) -> f64 = a.trunc();
    0x158 v_ceil_f64(a: f64) -> f64 = a.ceil();
    0x159 v_rndne_f64(a: f64) -> f64 = a.round_ties_even();
    0x15a v_floor_f64(a: f64) -> f64 = a.floor();
    0x15b v_fract_f32(a: f32) -> f32 = (a - a.floor()).clamp(0.0, 1f32.next_down());
    0x15c v_trunc_f32(a: f32) -> f32 = a.trunc();
    0x15d v_ceil_f32(a: f32) -> f32 = a.ceil();
    0x15e v_rndne_f32(a: f32) -> f32 = a.round_ties_even();
    0x15f v_floor_f32(a: f32) -> f32 = a.floor();
    0x160 v_exp_f32(a: f32) -> f32 = flush(a.exp2());
    0x161 v_log_f32(a: f32) -> f32 = flush(a).log2();
    0x162 v_rcp_f32(a: f32) -> f32 = flush(flush(a).recip());
    0x163 v_rcp_iflag_f32(a: f32) -> f32 = flush(flush(a).recip());
    0x164 v_rsq_f32(a: f32) -> f32 = f64::from(flush(a)).sqrt().recip() as f32;
    0x165 v_rcp_f64(a: f64) -> f64 = a.recip();
    0x166 v_rsq_f64(a: f64) -> f64 = a.sqrt().recip();
    0x167 v_sqrt_f32(a: f32) -> f32 = flush(a).sqrt();
    0x168 v_sqrt_f64(a: f64) -> f64 = a.sqrt();
    0x169 v_sin_f32(a: f32) -> f32 = (f64::from(a) * TAU).sin() as f32;
    0x16a v_cos_f32(a: f32) -> f32 = (f64::from(a) * TAU).cos() as f32;
    0x170 v_frexp_exp_i32_f64(a: f64) -> i32 = frexp(a).1;
    0x171 v_frexp_mant_f64(a: f64) -> f64 = frexp(a).0;
    0x172 v_fract_f64(a: f64) -> f64 = (a - a.floor()).clamp(0.0, 1f64.next_down());
    0x173 v_frexp_exp_i32_f32(a: f32) -> i32 = frexpf(a).1;
    0x174 v_frexp_mant_f32(a: f32) -> f32 = frexpf(a).0;
    0x179 v_cvt_f16_u16(a: u16) -> f16 = half(a.into());
    0x17a v_cvt_f16_i16(a: i16) -> f16 = half(a.into());
    0x17b v_cvt_u16_f16(a: f16) -> u16 = a.to_f32() as u16;
    0x17c v_cvt_i16_f16(a: f16) -> i16 = a.to_f32() as i16;
    0x17d v_rcp_f16(a: f16) -> f16 = f16::ONE / a;
    0x17e v_sqrt_f16(a: f16) -> f16 = half(a.to_f64().sqrt());
    0x17f v_rsq_f16(a: f16) -> f16 = half(a.to_f64().sqrt().recip());
    0x180 v_log_f16(a: f16) -> f16 = half(a.to_f64().log2());
    0x181 v_exp_f16(a: f16) -> f16 = half(a.to_f64().exp2());
    0x184 v_floor_f16(a: f16) -> f16 = half(a.to_f64().floor());
    0x185 v_ceil_f16(a: f16) -> f16 = half(a.to_f64().ceil());
    0x186 v_trunc_f16(a: f16) -> f16 = half(a.to_f64().trunc());
    0x187 v_rndne_f16(a: f16) -> f16 = half(a.to_f64().round_ties_even());
    0x1c1 [Gfx900] v_mad_f32(a: f32, b: f32, c: f32) -> f32 = mad(a, b, c);
    0x1cb v_fma_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    0x1cc v_fma_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
    0x1d0 v_min3_f32(a: f32, b: f32, c: f32) -> f32 = min(min(a, b), c) as f32;
    0x1d3 v_max3_f32(a: f32, b: f32, c: f32) -> f32 = max(max(a, b), c) as f32;
    0x1d6 v_med3_f32(a: f32, b: f32, c: f32) -> f32 = median(a, b, c) as f32;
    0x1de v_div_fixup_f32(_: f32, divisor: f32, dividend: f32) -> f32 = dividend / divisor;
    0x1df v_div_fixup_f64(_: f64, divisor: f64, dividend: f64) -> f64 = dividend / divisor;
    0x1e0 v_div_scale_f32(a: f32, _: f32, _: f32) -> (f32, bool) = (a, false);
    0x1e1 v_div_scale_f64(a: f64, _: f64, _: f64) -> (f64, bool) = (a, false);
    0x1e2 v_div_fmas_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    0x1e3 v_div_fmas_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
    0x1ee v_fma_legacy_f16(a: f16, b: f16, c: f16) -> f16 = fma_half(a, b, c);
    0x1ef v_div_fixup_legacy_f16(_: f16, divisor: f16, dividend: f16) -> f16 = dividend / divisor;
    0x206 v_fma_f16(a: f16, b: f16, c: f16) -> f16 = fma_half(a, b, c);
    0x207 v_div_fixup_f16(_: f16, divisor: f16, dividend: f16) -> f16 = dividend / divisor;
    0x280 v_add_f64(a: f64, b: f64) -> f64 = a + b;
    0x281 v_mul_f64(a: f64, b: f64) -> f64 = a * b;
    0x282 v_min_f64(a: f64, b: f64) -> f64 = min(a, b);
    0x283 v_max_f64(a: f64, b: f64) -> f64 = max(a, b);
    0x284 v_ldexp_f64(a: f64, b: i32) -> f64 = ldexp(a, b);
    0x288 v_ldexp_f32(a: f32, b: i32) -> f32 = ldexpf(a, b);
    0x2a0 v_pack_b32_f16(a: f16, b: f16) -> u32 =
        u32::from(a.to_bits()) | u32::from(b.to_bits()) << 16;
};

pub fn half(value: f64) -> f16 {
    // `f16::from_f64` rounds twice on some hosts. Rounding to odd first makes that harmless.
    let near = value as f32;
    let odd = match f64::from(near) {
        _ if near.to_bits() & 1 == 1 => near,
        widened if widened < value => near.next_up(),
        widened if widened > value => near.next_down(),
        _ => near,
    };
    f16::from_f32(odd)
}

pub fn fma_half(a: f16, b: f16, c: f16) -> f16 {
    half(a.to_f64().mul_add(b.into(), c.into()))
}

fn flush(value: f32) -> f32 {
    if value.is_subnormal() { 0f32.copysign(value) } else { value }
}

/// Rounds twice, and has no denormals in any mode.
pub fn mad(a: f32, b: f32, c: f32) -> f32 {
    flush(flush(flush(a) * flush(b)) + flush(c))
}

/// Unlike `f64::min`, puts -0 below +0.
pub fn min(a: impl Into<f64>, b: impl Into<f64>) -> f64 {
    let (a, b) = (a.into(), b.into());
    if a == b && a.is_sign_negative() || a < b || b.is_nan() { a } else { b }
}

pub fn max(a: impl Into<f64>, b: impl Into<f64>) -> f64 {
    -min(-a.into(), -b.into())
}

fn median(a: f32, b: f32, c: f32) -> f64 {
    match a.is_nan() || b.is_nan() || c.is_nan() {
        true => min(min(a, b), c),
        false => max(min(a, b), min(max(a, b), c)),
    }
}
