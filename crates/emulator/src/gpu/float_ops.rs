//! Floating-point arithmetic: that of vectors, and the same in gfx12's scalar unit.
//!
//! Where the chip approximates (reciprocals, roots, logarithms), these give the host's value, so
//! the last bit can differ from hardware. Division is a fixed sequence of scale, refine and fix
//! up, whose result is the IEEE quotient. Here nothing is scaled, and the fix-up divides.

use std::f64::consts::TAU;

use half::f16;
use libm::{frexp, frexpf, ldexp, ldexpf};

use super::table::{Function, Row, functions};

pub static TABLE: &[Row<Function>] = functions! {
    v_add_f32 | s_add_f32(a: f32, b: f32) -> f32 = a + b;
    v_sub_f32 | s_sub_f32(a: f32, b: f32) -> f32 = a - b;
    v_subrev_f32(a: f32, b: f32) -> f32 = b - a;
    v_fmac_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
    v_mul_f32 | s_mul_f32(a: f32, b: f32) -> f32 = a * b;
    v_min_f32 | v_min_num_f32 | s_min_num_f32(a: f32, b: f32) -> f32 = min(a, b) as f32;
    v_max_f32 | v_max_num_f32 | s_max_num_f32(a: f32, b: f32) -> f32 = max(a, b) as f32;
    v_mac_f32(a: f32, b: f32, c: f32) -> f32 = mad(a, b, c);
    v_madmk_f32(a: f32, k: f32, c: f32) -> f32 = mad(a, k, c);
    v_madak_f32(a: f32, b: f32, k: f32) -> f32 = mad(a, b, k);
    v_fmamk_f32 | s_fmamk_f32(a: f32, k: f32, c: f32) -> f32 = a.mul_add(k, c);
    v_fmaak_f32 | s_fmaak_f32(a: f32, b: f32, k: f32) -> f32 = a.mul_add(b, k);
    v_add_f16 | s_add_f16(a: f16, b: f16) -> f16 = a + b;
    v_sub_f16 | s_sub_f16(a: f16, b: f16) -> f16 = a - b;
    v_subrev_f16(a: f16, b: f16) -> f16 = b - a;
    v_mul_f16 | s_mul_f16(a: f16, b: f16) -> f16 = a * b;
    v_max_f16 | v_max_num_f16 | s_max_num_f16(a: f16, b: f16) -> f16 = half(max(a, b));
    v_min_f16 | v_min_num_f16 | s_min_num_f16(a: f16, b: f16) -> f16 = half(min(a, b));
    v_ldexp_f16(a: f16, b: i16) -> f16 = half(ldexp(a.into(), b.into()));
    v_fmac_f32 | s_fmac_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    v_cvt_i32_f64(a: f64) -> i32 = a as i32;
    v_cvt_f64_i32(a: i32) -> f64 = a.into();
    v_cvt_f32_i32 | s_cvt_f32_i32(a: i32) -> f32 = a as f32;
    v_cvt_f32_u32 | s_cvt_f32_u32(a: u32) -> f32 = a as f32;
    v_cvt_u32_f32 | s_cvt_u32_f32(a: f32) -> u32 = a as u32;
    v_cvt_i32_f32 | s_cvt_i32_f32(a: f32) -> i32 = a as i32;
    v_cvt_f16_f32 | s_cvt_f16_f32(a: f32) -> f16 = f16::from_f32(a);
    v_cvt_f32_f16 | s_cvt_f32_f16(a: f16) -> f32 = a.into();
    s_cvt_hi_f32_f16(a: u32) -> f32 = f16::from_bits((a >> 16) as u16).into();
    v_cvt_f32_f64(a: f64) -> f32 = a as f32;
    v_cvt_f64_f32(a: f32) -> f64 = a.into();
    v_cvt_f32_ubyte0(a: u32) -> f32 = a.to_le_bytes()[0].into();
    v_cvt_f32_ubyte1(a: u32) -> f32 = a.to_le_bytes()[1].into();
    v_cvt_f32_ubyte2(a: u32) -> f32 = a.to_le_bytes()[2].into();
    v_cvt_f32_ubyte3(a: u32) -> f32 = a.to_le_bytes()[3].into();
    v_cvt_u32_f64(a: f64) -> u32 = a as u32;
    v_cvt_f64_u32(a: u32) -> f64 = a.into();
    v_trunc_f64(a: f64) -> f64 = a.trunc();
    v_ceil_f64(a: f64) -> f64 = a.ceil();
    v_rndne_f64(a: f64) -> f64 = a.round_ties_even();
    v_floor_f64(a: f64) -> f64 = a.floor();
    v_fract_f32(a: f32) -> f32 = (a - a.floor()).clamp(0.0, 1f32.next_down());
    v_trunc_f32 | s_trunc_f32(a: f32) -> f32 = a.trunc();
    v_ceil_f32 | s_ceil_f32(a: f32) -> f32 = a.ceil();
    v_rndne_f32 | s_rndne_f32(a: f32) -> f32 = a.round_ties_even();
    v_floor_f32 | s_floor_f32(a: f32) -> f32 = a.floor();
    v_exp_f32 | v_s_exp_f32(a: f32) -> f32 = flush(a.exp2());
    v_log_f32 | v_s_log_f32(a: f32) -> f32 = flush(a).log2();
    v_rcp_f32 | v_s_rcp_f32(a: f32) -> f32 = flush(flush(a).recip());
    v_rcp_iflag_f32(a: f32) -> f32 = flush(flush(a).recip());
    v_rsq_f32 | v_s_rsq_f32(a: f32) -> f32 = f64::from(flush(a)).sqrt().recip() as f32;
    v_rcp_f64(a: f64) -> f64 = a.recip();
    v_rsq_f64(a: f64) -> f64 = a.sqrt().recip();
    v_sqrt_f32 | v_s_sqrt_f32(a: f32) -> f32 = flush(a).sqrt();
    v_sqrt_f64(a: f64) -> f64 = a.sqrt();
    v_sin_f32(a: f32) -> f32 = (f64::from(a) * TAU).sin() as f32;
    v_cos_f32(a: f32) -> f32 = (f64::from(a) * TAU).cos() as f32;
    v_frexp_exp_i32_f64(a: f64) -> i32 = frexp(a).1;
    v_frexp_mant_f64(a: f64) -> f64 = frexp(a).0;
    v_fract_f64(a: f64) -> f64 = (a - a.floor()).clamp(0.0, 1f64.next_down());
    v_frexp_exp_i32_f32(a: f32) -> i32 = frexpf(a).1;
    v_frexp_mant_f32(a: f32) -> f32 = frexpf(a).0;
    v_cvt_f16_u16(a: u16) -> f16 = half(a.into());
    v_cvt_f16_i16(a: i16) -> f16 = half(a.into());
    v_cvt_u16_f16(a: f16) -> u16 = a.to_f32() as u16;
    v_cvt_i16_f16(a: f16) -> i16 = a.to_f32() as i16;
    v_rcp_f16 | v_s_rcp_f16(a: f16) -> f16 = f16::ONE / a;
    v_sqrt_f16 | v_s_sqrt_f16(a: f16) -> f16 = half(a.to_f64().sqrt());
    v_rsq_f16 | v_s_rsq_f16(a: f16) -> f16 = half(a.to_f64().sqrt().recip());
    v_log_f16 | v_s_log_f16(a: f16) -> f16 = half(a.to_f64().log2());
    v_exp_f16 | v_s_exp_f16(a: f16) -> f16 = half(a.to_f64().exp2());
    v_floor_f16 | s_floor_f16(a: f16) -> f16 = half(a.to_f64().floor());
    v_ceil_f16 | s_ceil_f16(a: f16) -> f16 = half(a.to_f64().ceil());
    v_trunc_f16 | s_trunc_f16(a: f16) -> f16 = half(a.to_f64().trunc());
    v_rndne_f16 | s_rndne_f16(a: f16) -> f16 = half(a.to_f64().round_ties_even());
    v_mad_f32(a: f32, b: f32, c: f32) -> f32 = mad(a, b, c);
    v_fma_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    v_fma_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
    v_min3_f32 | v_min3_num_f32(a: f32, b: f32, c: f32) -> f32 = min(min(a, b), c) as f32;
    v_max3_f32 | v_max3_num_f32(a: f32, b: f32, c: f32) -> f32 = max(max(a, b), c) as f32;
    v_minmax_f32 | v_minmax_num_f32(a: f32, b: f32, c: f32) -> f32 = max(min(a, b), c) as f32;
    v_maxmin_f32 | v_maxmin_num_f32(a: f32, b: f32, c: f32) -> f32 = min(max(a, b), c) as f32;
    v_med3_f32 | v_med3_num_f32(a: f32, b: f32, c: f32) -> f32 = median(a, b, c) as f32;
    v_div_fixup_f32(_: f32, divisor: f32, dividend: f32) -> f32 = dividend / divisor;
    v_div_fixup_f64(_: f64, divisor: f64, dividend: f64) -> f64 = dividend / divisor;
    v_div_scale_f32(a: f32, _: f32, _: f32) -> (f32, bool) = (a, false);
    v_div_scale_f64(a: f64, _: f64, _: f64) -> (f64, bool) = (a, false);
    v_div_fmas_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    v_div_fmas_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
    v_fma_legacy_f16(a: f16, b: f16, c: f16) -> f16 = fma_half(a, b, c);
    v_div_fixup_legacy_f16(_: f16, divisor: f16, dividend: f16) -> f16 = dividend / divisor;
    v_fma_f16(a: f16, b: f16, c: f16) -> f16 = fma_half(a, b, c);
    v_fmac_f16 | s_fmac_f16(a: f16, b: f16, c: f16) -> f16 = fma_half(a, b, c);
    v_fmamk_f16(a: f16, k: f16, c: f16) -> f16 = fma_half(a, k, c);
    v_fmaak_f16(a: f16, b: f16, k: f16) -> f16 = fma_half(a, b, k);
    v_div_fixup_f16(_: f16, divisor: f16, dividend: f16) -> f16 = dividend / divisor;
    v_add_f64(a: f64, b: f64) -> f64 = a + b;
    v_mul_f64(a: f64, b: f64) -> f64 = a * b;
    v_min_f64 | v_min_num_f64(a: f64, b: f64) -> f64 = min(a, b);
    v_max_f64 | v_max_num_f64(a: f64, b: f64) -> f64 = max(a, b);
    v_ldexp_f64(a: f64, b: i32) -> f64 = ldexp(a, b);
    v_ldexp_f32(a: f32, b: i32) -> f32 = ldexpf(a, b);
    v_pack_b32_f16(a: f16, b: f16) -> u32 =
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
