//! JSON values that are safe to print on a terminal.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use crate::escape::plain::{has_byte, is_plain};

/// Whether a terminal would act on the character, hide it, or let it reorder its neighbours.
pub(crate) fn is_unprintable(c: char) -> bool {
    !matches!(c, ' '..='~') && c.escape_debug().len() > 1
}

pub(crate) fn write_value(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Printable))?)
}

/// With a line for each key.
pub(crate) fn indented(value: &serde_json::Value) -> String {
    let mut text = Vec::new();
    for line in format!("{value:#}").lines() {
        Printable.write_string_fragment(&mut text, line).expect("writing to memory cannot fail");
        text.push(b'\n');
    }
    String::from_utf8_lossy(&text).into()
}

/// JSON only has to escape the C0 controls. This also escapes C1 and bidirectional controls.
struct Printable;

impl Formatter for Printable {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if fragment.bytes().fold(0, u8::max) <= b'~' {
            return out.write_all(fragment.as_bytes());
        }
        for c in fragment.chars() {
            if is_unprintable(c) {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    write!(out, "\\u{unit:04x}")?;
                }
            } else {
                write!(out, "{c}")?;
            }
        }
        Ok(())
    }
}

/// Whether any byte needs more than a copy.
#[inline]
fn has_special(text: &[u8]) -> bool {
    has_byte(text, |byte| !is_plain(byte) | (byte == b'"') | (byte == b'\\'))
}

/// JSON in the making. Each method appends `before`, which is literal JSON, and then a value.
///
/// A library's JSON is a gigabyte of plain names, which this copies five times as fast as serde.
pub(super) struct Text(pub Vec<u8>);

impl Text {
    #[inline]
    pub fn literal(&mut self, json: &str) {
        self.0.extend_from_slice(json.as_bytes());
    }

    #[inline]
    pub fn number(&mut self, before: &str, number: u32) {
        self.literal(before);
        self.literal(itoa::Buffer::new().format(number));
    }

    #[inline]
    pub fn string(&mut self, before: &str, text: &str) {
        if has_special(text.as_bytes()) {
            self.value(before, &text);
        } else {
            self.word(before, text);
        }
    }

    /// A string of our own, which needs no escapes.
    #[inline]
    pub fn word(&mut self, before: &str, text: &str) {
        self.literal(before);
        self.0.push(b'"');
        self.literal(text);
        self.0.push(b'"');
    }

    pub fn value(&mut self, before: &str, value: &impl Serialize) {
        self.literal(before);
        write_value(&mut self.0, value).expect("writing to memory cannot fail");
    }

    /// Leaves out `before` too if there is no value.
    #[inline]
    pub fn optional(&mut self, before: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.value(before, &value);
        }
    }
}
