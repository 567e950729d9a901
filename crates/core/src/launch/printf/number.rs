//! A number on its way to the C library.

use alloc::{ffi::CString, format, string::String, vec::Vec};

use super::arguments::{float, signed, unsigned};
use super::format::Field;
use super::spec::{FLAGS, Spec};

/// Appends a number as C's `snprintf` writes it.
pub type Numbers = fn(&Number, &mut Vec<u8>);

/// A value, with a specification that converts exactly one argument of its type.
/// Only this crate makes one, so the pair is safe to give to `snprintf`.
#[derive(Debug)]
pub struct Number {
    specification: CString,
    value: Scalar,
}

/// An argument, by its C type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// For `%lld` and `%lli`.
    LongLong(i64),
    /// For the unsigned conversions.
    UnsignedLongLong(u64),
    /// For the floating-point conversions.
    Double(f64),
    /// For `%p`.
    Pointer(u64),
}

impl Scalar {
    /// `None` if the conversion takes no number.
    pub(super) fn read(spec: &Spec, bytes: &[u8]) -> Option<Self> {
        // The device widens an `int` with zeros, so only the specification knows where its sign is.
        let integer = &bytes[..bytes.len().min(spec.integer_size)];
        Some(match spec.conversion {
            b'd' | b'i' => Self::LongLong(signed(integer)),
            b'o' | b'u' | b'x' | b'X' | b'b' | b'B' => Self::UnsignedLongLong(unsigned(integer)),
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => Self::Double(float(bytes)),
            b'p' => Self::Pointer(unsigned(bytes)),
            _ => return None,
        })
    }
}

impl Number {
    pub(super) fn new(spec: &Spec, field: &Field, bytes: &[u8]) -> Option<Self> {
        let value = Scalar::read(spec, bytes)?;
        let is_set = |flag: &&u8| spec.flags.contains(flag) || **flag == b'-' && field.is_left;
        let flags: String = FLAGS.iter().filter(is_set).map(|&flag| char::from(flag)).collect();
        let width = if field.width > 0 { format!("{}", field.width) } else { String::new() };
        let precision = field.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let length = match value {
            Scalar::LongLong(_) | Scalar::UnsignedLongLong(_) => "ll",
            Scalar::Double(_) | Scalar::Pointer(_) => "",
        };
        let text = format!("%{flags}{width}{precision}{length}{}", char::from(spec.conversion));
        Some(Self { specification: CString::new(text).ok()?, value })
    }

    /// Such as `%-8.3lld`. It has no `*`, and its width and precision are within the limit.
    pub fn specification(&self) -> &core::ffi::CStr {
        &self.specification
    }

    /// The argument to pass with the specification.
    pub fn value(&self) -> Scalar {
        self.value
    }
}
