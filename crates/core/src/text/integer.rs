//! Whole numbers, as people type them and as source text spells them.

use alloc::{format, string::String, vec::Vec};
use core::num::IntErrorKind;

/// What the digits after a leading 0 are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeadingZero {
    /// As people and Rust mean them.
    Decimal,
    /// As C, LLVM's assembler and its YAML mean them.
    Octal,
}

/// Digits with no sign: decimal, or after `0x`, `0o` or `0b`.
pub fn literal(text: &str, leading_zero: LeadingZero) -> Result<u64, IntErrorKind> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'o' | b'O', ..] => (&text[2..], 8),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] if leading_zero == LeadingZero::Octal => (text, 8),
        _ => (text, 10),
    };
    if digits.starts_with('+') {
        return Err(IntErrorKind::InvalidDigit);
    }
    u64::from_str_radix(digits, radix).map_err(|error| *error.kind())
}

/// A [`literal`] of C, assembly or YAML.
pub fn c_literal(text: &str) -> Option<u64> {
    literal(text, LeadingZero::Octal).ok()
}

/// With a sign and any `_` between digits. Too large a one saturates.
fn typed(text: &str) -> Result<i128, String> {
    let compact = text.trim().replace('_', "");
    let magnitude = compact.strip_prefix(['-', '+']).unwrap_or(&compact);
    let value = match literal(magnitude, LeadingZero::Decimal) {
        Ok(value) => value.into(),
        Err(IntErrorKind::PosOverflow) => i128::MAX,
        Err(_) => return Err(format!("{text:?} is not a whole number, such as 4096 or 0x1000")),
    };
    Ok(if compact.starts_with('-') { -value } else { value })
}

/// An integer as people type it, from `min` to `max`.
pub fn within(text: &str, min: i128, max: i128) -> Result<i128, String> {
    let value = Some(typed(text)?).filter(|value| (min..=max).contains(value));
    value.ok_or_else(|| format!("it is out of range, which is {min} to {max}"))
}

/// An integer as people type it, that fits the unsigned type `T`.
pub fn unsigned<T: TryFrom<i128>>(text: &str) -> Result<T, String> {
    let value = within(text, 0, (1 << (8 * size_of::<T>())) - 1)?;
    value.try_into().map_err(|_| "it is out of range".into())
}

/// The axes of a grid or workgroup: `X`, `X,Y` or `X,Y,Z`.
pub fn sizes(text: &str) -> Result<Vec<u32>, String> {
    let size = |text: &str| {
        // `1,024` would pass as two axes.
        if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) {
            return Err("commas separate axes, not thousands, and no size starts with 0".into());
        }
        unsigned(text)
    };
    let explain = |cause| format!("{cause}. Write X, X,Y or X,Y,Z");
    text.split(',').map(|text| size(text.trim()).map_err(explain)).collect()
}
