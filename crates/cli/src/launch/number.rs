//! Numbers as they are typed on the command line.

pub use kernarg_core::typed::unsigned;
use kernarg_core::typed::within;

/// An integer of `size` bytes, in memory order.
pub fn integer_bytes(text: &str, size: usize, is_signed: bool) -> Result<Vec<u8>, String> {
    let count = 1 << (8 * size);
    let min = if is_signed { -count / 2 } else { 0 };
    Ok(within(text, min, min + count - 1)?.to_le_bytes()[..size].into())
}

#[derive(Clone, Copy)]
pub enum Float {
    Half,
    Brain,
    Single,
    Double,
}

impl Float {
    /// The nearest value, in memory order. A finite number never becomes infinity.
    pub fn bytes(self, text: &str) -> Result<Vec<u8>, String> {
        let text = text.trim();
        let not_a_number = |_| format!("{text:?} is not a number, such as 2.5, -1e-3, inf or nan");
        let double: f64 = text.parse().map_err(not_a_number)?;
        let single: f32 = text.parse().map_err(not_a_number)?;
        let (bytes, is_infinite) = match self {
            Self::Half => {
                let value = half::f16::from_f32(rounded_to_odd(double));
                (value.to_le_bytes().into(), value.is_infinite())
            }
            Self::Brain => {
                let value = half::bf16::from_f32(rounded_to_odd(double));
                (value.to_le_bytes().into(), value.is_infinite())
            }
            Self::Single => (single.to_le_bytes().into(), single.is_infinite()),
            Self::Double => (double.to_le_bytes().into(), double.is_infinite()),
        };
        if is_infinite && text.contains(|c: char| c.is_ascii_digit()) {
            return Err("it is out of range for this type. For infinity, write inf".into());
        }
        Ok(bytes)
    }
}

/// Keeps a trace of the lost bits, so that a second rounding sees no tie where there was none.
/// `half`'s own `from_f64` drops them.
fn rounded_to_odd(double: f64) -> f32 {
    let single = double as f32;
    if !single.is_finite() || f64::from(single) == double {
        return single;
    }
    let toward_zero = single.to_bits() - u32::from(f64::from(single).abs() > double.abs());
    f32::from_bits(toward_zero | 1)
}

/// Pairs of hex digits, which may be set apart by spaces or `_`.
pub fn hex_bytes(text: &str) -> Result<Vec<u8>, String> {
    if text.trim().to_ascii_lowercase().starts_with("0x") {
        return Err("hex: takes bytes in memory order, without 0x. A number is u32:0x…".into());
    }
    let digits = text.chars().filter(|&c| !c.is_whitespace() && c != '_');
    let digit = |c: char| c.to_digit(16).ok_or_else(|| format!("{c:?} is not a hex digit"));
    let digits: Vec<u32> = digits.map(digit).collect::<Result<_, _>>()?;
    match digits.as_chunks() {
        (pairs, []) => Ok(pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect()),
        _ => Err("it has an odd number of hex digits. Write two for each byte".into()),
    }
}
