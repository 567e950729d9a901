//! Text as it is copied from a terminal, a CI log, a mail or a Markdown page.

use alloc::{borrow::Cow, string::String};

/// UTF-8, or what a byte order mark says, so it takes the UTF-16 that PowerShell writes.
///
/// This is `encoding_rs::UTF_8.decode`, which would bring the page 130 KB of East Asian tables.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes).into(),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes).into(),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, odd) = bytes.as_chunks();
    let characters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    let characters = characters.chain(odd.iter().map(|_| None));
    characters.map(|found| found.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// The cleaned lines of `text`, numbered from 1. Markdown fences are left out.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let ended =
        text.split_terminator('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    ended.enumerate().filter_map(|(index, line)| Some((index + 1, clean(line)?)))
}

/// One line without what copying added to it. Its indentation stays. `None` for a Markdown fence.
pub fn clean(line: &str) -> Option<Cow<'_, str>> {
    let cleaned = match line.is_ascii() && !line.contains('\x1b') {
        true => Cow::Borrowed(without_margin(line)),
        false => Cow::Owned(without_margin(&visible(line)).into()),
    };
    (!is_fence(cleaned.trim_start())).then_some(cleaned)
}

/// A compiler underlines with tildes too, but then the line has a caret.
fn is_fence(line: &str) -> bool {
    let is_language = |rest: &str| !rest.contains(['`', '^']);
    ['`', '~'].into_iter().any(|mark| {
        let rest = line.trim_start_matches(mark);
        line.len() - rest.len() >= 3 && is_language(rest)
    })
}

/// What a terminal or a browser shows of the line.
fn visible(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            // ECMA-48: where a control sequence, a command string and a character set's name end.
            '\x1b' => match characters.next() {
                Some('[') => _ = characters.find(|end| ('@'..='~').contains(end)),
                Some(']') => {
                    if characters.find(|end| matches!(end, '\x07' | '\x1b')) == Some('\x1b') {
                        characters.next();
                    }
                }
                Some('(' | ')') => _ = characters.next(),
                _ => {}
            },
            '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => {}
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => shown.push(' '),
            _ => shown.push(character),
        }
    }
    shown
}

fn without_margin(line: &str) -> &str {
    let line = without_quote_marks(line.trim_end());
    after_timestamp(line.trim_start()).map_or(line, without_quote_marks)
}

fn without_quote_marks(mut line: &str) -> &str {
    while let Some(rest) = line.trim_start().strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

/// After `2025-01-31T12:00:00.123Z `, `[2025-01-31 12:00:00] `, `[12:00:00] ` or `12:00:00 `.
fn after_timestamp(line: &str) -> Option<&str> {
    let bracketed = line.strip_prefix('[');
    let stamp = bracketed.unwrap_or(line);
    let time = after_shape(stamp, "0000-00-00").and_then(|rest| rest.strip_prefix(['T', ' ']));
    let rest = after_shape(time.unwrap_or(stamp), "00:00:00")?;
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:+-Z".contains(c));
    let rest = if bracketed.is_some() { rest.strip_prefix(']')? } else { rest };
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix([' ', '\t']) }
}

/// In `shape`, `0` stands for any digit.
fn after_shape<'a>(text: &'a str, shape: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(shape.len())?;
    let fits = |(have, want): (u8, u8)| have == want || (want == b'0' && have.is_ascii_digit());
    head.bytes().zip(shape.bytes()).all(fits).then_some(rest)
}
