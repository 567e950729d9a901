//! Whole numbers as people type them, in the command or the page.

use alloc::{format, string::String, vec::Vec};
use core::num::IntErrorKind;

/// Decimal or `0x` hex, with a sign and any `_` between digits. Too large a one saturates.
fn integer(text: &str) -> Result<i128, String> {
    let compact = text.trim().replace('_', "").to_ascii_lowercase();
    let magnitude = compact.strip_prefix(['-', '+']).unwrap_or(&compact);
    let (digits, radix) = magnitude.strip_prefix("0x").map_or((magnitude, 10), |hex| (hex, 16));
    let value = match u64::from_str_radix(digits, radix) {
        Ok(value) if !digits.starts_with('+') => value.into(),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => i128::MAX,
        _ => return Err(format!("{text:?} is not a whole number, such as 4096 or 0x1000")),
    };
    Ok(if compact.starts_with('-') { -value } else { value })
}

pub fn within(text: &str, min: i128, max: i128) -> Result<i128, String> {
    let value = Some(integer(text)?).filter(|value| (min..=max).contains(value));
    value.ok_or_else(|| format!("it is out of range, which is {min} to {max}"))
}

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
