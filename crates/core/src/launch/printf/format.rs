//! Walks a format, and takes the arguments that each conversion needs.

use alloc::vec::Vec;

use super::arguments::{Arguments, signed, unsigned};
use super::spec::{Count, INT_SIZE, Piece, Spec, pieces};
use super::{Error, Number, Numbers, Scalar, check};
use crate::model::limits::{PRINTF_OUTPUT, PRINTF_WIDTH};

/// A conversion's room, once each `*` is known.
pub struct Field {
    pub is_left: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

struct Printer<'a> {
    arguments: Arguments<'a>,
    numbers: Numbers,
    output: Vec<u8>,
}

/// A conversion that is unknown, or has no argument left, is printed as it was written.
pub fn print(format: &[u8], arguments: Arguments, numbers: Numbers) -> Result<Vec<u8>, Error> {
    let mut printer = Printer { arguments, numbers, output: Vec::new() };
    for piece in pieces(format) {
        match piece {
            Piece::Text(text) => printer.output.extend(text),
            Piece::Spec(spec, written) => {
                if printer.convert(&spec)?.is_none() {
                    printer.output.extend(written);
                }
            }
        }
        check(PRINTF_OUTPUT, printer.output.len())?;
    }
    Ok(printer.output)
}

impl Printer<'_> {
    fn convert(&mut self, spec: &Spec) -> Result<Option<()>, Error> {
        let Some(field) = self.field(spec) else { return Ok(None) };
        check(PRINTF_WIDTH, field.width)?;
        Ok(match spec.conversion {
            b'n' => return Err(Error::WriteBack),
            b'%' => {
                self.output.push(b'%');
                Some(())
            }
            b's' => self.arguments.string()?.map(|text| {
                self.pad(&field, &text[..text.len().min(field.precision.unwrap_or(usize::MAX))])
            }),
            b'c' => self.arguments.value().map(|code| self.character(spec, &field, code)),
            _ if Scalar::read(spec, &[]).is_some() => {
                check(PRINTF_WIDTH, field.precision.unwrap_or(0))?;
                self.arguments.value().and_then(|bytes| self.elements(spec, &field, bytes))
            }
            _ => None,
        })
    }

    fn field(&mut self, spec: &Spec) -> Option<Field> {
        let width = self.count(spec.width)?;
        let precision = match spec.precision {
            // A negative precision counts as none, and a negative width as the `-` flag.
            Some(count) => usize::try_from(self.count(count)?).ok(),
            None => None,
        };
        let is_left = width < 0 || spec.flags.contains(&b'-');
        Some(Field { is_left, width: width.unsigned_abs(), precision })
    }

    fn count(&mut self, count: Count) -> Option<isize> {
        match count {
            Count::Given(count) => Some(count.try_into().unwrap_or(isize::MAX)),
            Count::FromArgument => Some(signed(self.arguments.value()?.get(..INT_SIZE)?) as isize),
        }
    }

    fn character(&mut self, spec: &Spec, field: &Field, code: &[u8]) {
        let code = unsigned(code) as u32;
        let is_wide = spec.integer_size > INT_SIZE;
        if is_wide {
            let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            self.pad(field, character.encode_utf8(&mut [0; 4]).as_bytes());
        } else {
            self.pad(field, &[code as u8]);
        }
    }

    /// One number, or a vector's with commas between.
    fn elements(&mut self, spec: &Spec, field: &Field, bytes: &[u8]) -> Option<()> {
        let stored_lanes = match spec.lanes {
            3 => 4,
            lanes @ (1 | 2 | 4 | 8 | 16) => lanes,
            _ => return None,
        };
        let size = Some(bytes.len() / stored_lanes).filter(|&size| size > 0)?;
        for (lane, element) in bytes.chunks(size).take(spec.lanes).enumerate() {
            if lane > 0 {
                self.output.push(b',');
            }
            (self.numbers)(&Number::new(spec, field, element)?, &mut self.output);
        }
        Some(())
    }

    fn pad(&mut self, field: &Field, text: &[u8]) {
        let spaces = core::iter::repeat_n(b' ', field.width.saturating_sub(text.len()));
        if field.is_left {
            self.output.extend(text.iter().copied().chain(spaces));
        } else {
            self.output.extend(spaces.chain(text.iter().copied()));
        }
    }
}
