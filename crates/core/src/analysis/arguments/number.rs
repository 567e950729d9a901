//! Numbers as people type them, and the bytes that a type makes of them.

use alloc::{format, string::String, vec::Vec};

use super::Slot;
use crate::model::Type;
use crate::model::ty::{Scalar, Shape};
use crate::text::integer::within;

impl Slot {
    /// The bytes of a number in its declared type. An array takes one for each element, with commas.
    pub fn number(&self, text: &str) -> Result<Vec<u8>, String> {
        const UNKNOWN: &str =
            "its type is not known, so a value starts with its type, as in u32:7 or f32:2.5";
        let size = self.bytes.len();
        let mut bytes = match (self.shape(), self.bits) {
            _ if self.is_pointer() => return Err("it is a pointer, not a number".into()),
            (&Shape::Scalar(scalar), Some(bits)) => integer(text, scalar, bits.count.into())?,
            (Shape::Struct(_) | Shape::Union(_), _) => {
                return Err("it is a struct. Give each of its members".into());
            }
            _ => {
                let (scalar, lane, count) =
                    self.of_type.as_deref().and_then(lanes).ok_or(UNKNOWN)?;
                let texts: Vec<_> =
                    if count == 1 { [text].into() } else { text.split(',').collect() };
                if texts.len() != count {
                    return Err(format!(
                        "it takes {count} numbers with commas between them, and got {}",
                        texts.len()
                    ));
                }
                texts
                    .iter()
                    .map(|text| scalar_bytes(text, scalar, lane))
                    .collect::<Result<Vec<_>, _>>()?
                    .concat()
            }
        };
        bytes.resize(size, 0);
        Ok(bytes)
    }

    /// Refuses a value whose bits its declared type would read in another way. An address is an
    /// integer. Signs, and types that are not known, are not compared.
    pub fn admit(&self, given: Scalar) -> Result<(), String> {
        let declared = match self.shape() {
            _ if self.is_pointer() && !given.is_integer() => {
                return Err("it is a pointer, not a number".into());
            }
            // Only its bits can be written.
            Shape::Scalar(_) if self.bytes.len() == 1 => return Ok(()),
            Shape::Scalar(declared) => declared,
            _ => return Ok(()),
        };
        match &self.of_type {
            Some(of_type) if declared.representation() != given.representation() => Err(format!(
                "it is declared as {of_type}, and would read these bits as another number. Write the number alone, or its bytes after hex:"
            )),
            _ => Ok(()),
        }
    }
}

/// The scalars of a number, a vector or an array: their kind, their size and how many there are.
fn lanes(of_type: &Type) -> Option<(Scalar, u32, usize)> {
    match of_type.shape() {
        &Shape::Scalar(scalar) => Some((scalar, of_type.size(), 1)),
        Shape::Array(element, count) => {
            let (scalar, size, inner) =
                lanes(element).filter(|it| it.1 as usize * it.2 == element.size() as usize)?;
            Some((scalar, size, inner * *count as usize))
        }
        _ => None,
    }
}

/// A number as a scalar of `size` bytes, in memory order. One that does not fit is refused.
pub fn scalar_bytes(text: &str, scalar: Scalar, size: u32) -> Result<Vec<u8>, String> {
    if !scalar.is_integer() {
        return float(text.trim(), scalar, size);
    }
    let mut bytes = integer(text, scalar, 8 * size)?;
    bytes.truncate(size as usize);
    Ok(bytes)
}

/// In 16 bytes.
fn integer(text: &str, scalar: Scalar, bits: u32) -> Result<Vec<u8>, String> {
    let count = 1 << bits.min(64);
    let value = match (scalar, &*text.trim().to_ascii_lowercase()) {
        (Scalar::Bool, "false") => 0,
        (Scalar::Bool, "true") => 1,
        (Scalar::Bool, _) => within(text, 0, 1)?,
        (Scalar::Unsigned, _) => within(text, 0, count - 1)?,
        (Scalar::Signed, _) => within(text, -count / 2, count / 2 - 1)?,
        _ => within(text, -count / 2, count - 1)?,
    };
    Ok(value.to_le_bytes().into())
}

/// The nearest value. A finite number never becomes infinity.
fn float(text: &str, scalar: Scalar, size: u32) -> Result<Vec<u8>, String> {
    let not_a_number = |_| format!("{text:?} is not a number, such as 2.5, -1e-3, inf or nan");
    let double: f64 = text.parse().map_err(not_a_number)?;
    let single: f32 = text.parse().map_err(not_a_number)?;
    let (bytes, is_infinite) = match (scalar, size) {
        (Scalar::Float, 2) => {
            let value = half::f16::from_f32(rounded_to_odd(double));
            (value.to_le_bytes().into(), value.is_infinite())
        }
        (Scalar::BrainFloat, 2) => {
            let value = half::bf16::from_f32(rounded_to_odd(double));
            (value.to_le_bytes().into(), value.is_infinite())
        }
        (Scalar::Float, 4) => (single.to_le_bytes().into(), single.is_infinite()),
        (Scalar::Float, 8) => (double.to_le_bytes().into(), double.is_infinite()),
        _ => return Err("an 8-bit float is given by its bits, as in hex:38".into()),
    };
    if is_infinite && text.contains(|c: char| c.is_ascii_digit()) {
        return Err("it is out of range for this type. For infinity, write inf".into());
    }
    Ok(bytes)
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
