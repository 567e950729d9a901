//! Text and numbers as they are saved, copied and typed.

use kernarg_core::text::integer::{self, LeadingZero};
use kernarg_core::text::{clean, decode};

#[test]
fn a_byte_order_mark_decides_the_encoding() {
    for bytes in
        [&b"k\xc3\xa9"[..], b"\xef\xbb\xbfk\xc3\xa9", b"\xff\xfek\0\xe9\0", b"\xfe\xff\0k\0\xe9"]
    {
        assert_eq!(decode(bytes), "ké");
    }
}

#[test]
fn a_line_is_what_a_terminal_shows() {
    let line = "\x1b[1;31m\t.size:\x1b(B\x1b[m\u{a0}\x1b]8;;file:///é\x1b\\8 é\x1b]8;;\x07\x1b[K";
    assert_eq!(clean(line).unwrap(), "\t.size: 8 é");
}

#[test]
fn a_leading_zero_is_octal_only_in_source_text() {
    assert_eq!(integer::c_literal("010"), Some(8));
    assert_eq!(integer::unsigned::<u32>("010"), Ok(10));
    for (text, value) in [("0", 0), ("0X1f", 31), ("0b101", 5), ("0o17", 15)] {
        assert_eq!(integer::literal(text, LeadingZero::Octal), Ok(value));
    }
    for text in ["", "0x", "0x+1", "+1", "08", "18446744073709551616"] {
        assert_eq!(integer::c_literal(text), None, "{text}");
    }
}
