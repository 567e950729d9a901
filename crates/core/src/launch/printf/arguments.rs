//! The arguments of one call, as the device stored them.

use super::Error;
use crate::model::le;

const WORD: usize = 8;

pub enum Arguments<'a> {
    /// HIP's: a word for each number, and strings inline, with their NUL, padded to whole words.
    Words(&'a [u8]),
    /// OpenCL's: each has the size that the metadata gives.
    Sized(&'a [&'a [u8]]),
}

impl<'a> Arguments<'a> {
    /// The bytes of the next number or vector.
    pub fn value(&mut self) -> Option<&'a [u8]> {
        match self {
            Self::Words(rest) => rest.split_off(..WORD),
            Self::Sized(rest) => rest.split_off_first().copied(),
        }
    }

    /// The next string. It is passed by its stored length, however much of it gets printed.
    pub fn string(&mut self) -> Result<Option<&'a [u8]>, Error> {
        let Self::Words(rest) = self else {
            return Ok(self.value().and_then(|bytes| bytes.split(|&byte| byte == 0).next()));
        };
        if rest.is_empty() {
            return Ok(None);
        }
        let (text, _) = rest.split_at(memchr::memchr(0, rest).ok_or(Error::Unterminated)?);
        *rest = rest.get((text.len() + 1).next_multiple_of(WORD)..).unwrap_or_default();
        Ok(Some(text))
    }
}

/// The little-endian number in up to 8 bytes.
pub fn unsigned(bytes: &[u8]) -> u64 {
    le(bytes, 0, WORD)
}

/// As [`unsigned`], with the top bit as the sign.
pub fn signed(bytes: &[u8]) -> i64 {
    let spare_bits = 8 * (WORD - bytes.len().clamp(1, WORD));
    (unsigned(bytes) << spare_bits) as i64 >> spare_bits
}

/// A half, a float or a double, by its size.
pub fn float(bytes: &[u8]) -> f64 {
    let bits = unsigned(bytes);
    match bytes.len() {
        2 => half::f16::from_bits(bits as u16).to_f64(),
        4 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}
