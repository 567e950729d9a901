//! Messages that C leaves undefined, and that no compiler sends.

use kernarg_core::launch::printf::Error;
use kernarg_core::limits::{PRINTF_OUTPUT, PRINTF_WIDTH};
use kernarg_hsa::{Stream, printf::message};

use super::random::{Dialect, calls, inline};

fn print(format: &str, arguments: &[u64]) -> Result<String, Error> {
    let words = [&[0], &inline(format.as_bytes())[..], arguments].concat();
    message(&words).map(|printed| String::from_utf8(printed.bytes).unwrap())
}

#[test]
fn the_control_word_picks_the_stream() {
    assert_eq!(message(&[1, 0]).unwrap().stream, Stream::Stderr);
    assert_eq!(message(&[2, 0]), Err(Error::UnknownStream(2)));
}

#[test]
fn a_string_is_passed_by_its_stored_length() {
    let arguments = [inline(b"ab"), inline(b"a long string"), vec![0, 7]].concat();
    assert_eq!(print("%-10s|%.2s|%s|%d", &arguments).unwrap(), "ab        |a ||7");
}

#[test]
fn rarer_lengths_and_wide_characters() {
    let arguments = [1.5f64.to_bits(), 2.5f64.to_bits(), 0xe9, 1234567];
    assert_eq!(print("%lf %Lg %lc %'d", &arguments).unwrap(), "1.500000 2.5 é 1234567");
}

#[test]
fn what_cannot_be_converted_is_shown_as_written() {
    assert_eq!(print("%y %d %s %*d %5.", &[3]).unwrap(), "%y 3 %s %*d %5.");
    assert_eq!(print("%1$s %m %", &[3]).unwrap(), "%1$s %m %");
}

#[test]
fn unsafe_messages_are_refused() {
    for format in ["%n", "%hhn", "%-5ln"] {
        assert_eq!(print(format, &[8]), Err(Error::WriteBack));
    }
    for words in [&[][..], &[0], &[0, u64::MAX]] {
        assert_eq!(message(words), Err(Error::Unterminated));
    }
    assert_eq!(print("%s", &[u64::MAX]), Err(Error::Unterminated));
}

#[test]
fn widths_and_output_are_bounded() {
    let limit = |result| match result {
        Err(Error::PastLimit { max, .. }) => Some(max),
        _ => None,
    };
    for format in ["%1048577d", "%.1048577f", "%99999999999999999999999s", "%*c", "%.*x"] {
        assert_eq!(limit(print(format, &[0x7fff_ffff, 1])), Some(PRINTF_WIDTH.max), "{format}");
    }
    assert_eq!(limit(print("%*d", &[0x8000_0000, 1])), Some(PRINTF_WIDTH.max));
    assert_eq!(limit(print(&"%1048576d".repeat(65), &[1; 65])), Some(PRINTF_OUTPUT.max));
    assert_eq!(print("%1048576d", &[1]).unwrap().len(), 1 << 20);
    // A string's precision only ever shortens it.
    assert_eq!(print("%.*s", &[0x7fff_ffff, 0x41]).unwrap(), "A");
}

#[test]
fn damaged_messages_print_or_are_refused() {
    let mut rng = fastrand::Rng::with_seed(2);
    let printed = calls(2, 5000, Dialect::C).into_iter().filter(|call| {
        let mut words = call.words();
        let at = rng.usize(1..words.len());
        words[at] ^= u64::from(rng.u8(..)) << (8 * rng.u8(..8));
        words.truncate(words.len() - rng.usize(..2));
        message(&words).is_ok()
    });
    assert!((1..5000).contains(&printed.count()));
}
