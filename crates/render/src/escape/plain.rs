//! Makes text from a file safe to show, and fits it to a width.

use std::borrow::Cow;
use std::fmt;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width that text for a terminal keeps to.
pub const COLUMNS: usize = 80;

/// Characters that move a cursor, reorder what follows, or are not allowed in XML.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// The text with each control or direction character spelled out, as in `\u{1b}`.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !has_byte(text.as_bytes(), |byte| !is_plain(byte)) || !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// Displays as [`safe`] would spell it, with no copy of the whole.
pub(crate) struct Safe<T>(pub T);

impl<T: fmt::Display> fmt::Display for Safe<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::write(&mut Safe(f), format_args!("{}", self.0))
    }
}

impl<W: fmt::Write> fmt::Write for Safe<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write_str(&safe(text))
    }
}

pub(crate) fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}

/// A library has a gigabyte of names. Most are too short for the compiler's own vector loop, so
/// this takes them in overlapping blocks.
#[inline]
pub(crate) fn has_byte(text: &[u8], is_sought: impl Fn(u8) -> bool + Copy) -> bool {
    fn in_blocks<const N: usize>(text: &[u8], any: impl Fn(&[u8]) -> bool) -> Option<bool> {
        let last = text.last_chunk::<N>()?;
        Some(any(text.as_chunks::<N>().0.as_flattened()) | any(last))
    }
    // Unlike `Iterator::any`, a fold is vectorised.
    let any =
        |bytes: &[u8]| bytes.iter().fold(0, |found, &it| found | u8::from(is_sought(it))) != 0;
    in_blocks::<32>(text, any).or_else(|| in_blocks::<8>(text, any)).unwrap_or_else(|| any(text))
}

/// Columns that the text takes in a monospaced font.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Safe text of at most `columns`, ending in `…` if it was cut.
pub fn fit(text: &str, columns: usize) -> String {
    cut(text, columns, 0)
}

/// Like [`fit`], but cuts the middle: names that share a start often differ at the end.
pub fn fit_middle(text: &str, columns: usize) -> String {
    cut(text, columns, columns.saturating_sub(1) / 2)
}

fn cut(text: &str, columns: usize, tail_columns: usize) -> String {
    // Names reach 100 KB, so the middle of one that is plainly too wide is not looked at.
    let start = text.get(..=columns).filter(|start| start.bytes().all(is_plain));
    let end = text.char_indices().nth_back(tail_columns).map(|(at, _)| at);
    let ends = start.zip(end.filter(|&end| end > columns));
    let ends = ends.map(|(start, end)| [start, &text[end..]].concat());
    let text = safe(ends.as_deref().unwrap_or(text));
    if width(&text) <= columns {
        return text.into_owned();
    }
    let Some(head_columns) = columns.checked_sub(tail_columns + 1) else { return String::new() };
    let tail: Vec<char> = within(text.chars().rev(), tail_columns).collect();
    within(text.chars(), head_columns).chain(['…']).chain(tail.into_iter().rev()).collect()
}

fn within(characters: impl Iterator<Item = char>, columns: usize) -> impl Iterator<Item = char> {
    characters.scan(0, move |used, c| {
        *used += c.width().unwrap_or(0).max(1);
        (*used <= columns).then_some(c)
    })
}

/// The lines of `text` in `columns`, each broken at a space where one is near its end.
pub(crate) fn wrap(mut text: &str, columns: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(line_end(text, columns));
        text = rest.trim_start();
        Some(line.trim_end())
    })
}

pub(crate) fn line_end(text: &str, columns: usize) -> usize {
    let mut used = 0;
    let passes = |&(_, c): &(usize, char)| {
        used += width(c.encode_utf8(&mut [0; 4])).max(1);
        used > columns
    };
    let Some((end, c)) = { text.char_indices() }.find(passes) else { return text.len() };
    let space = if c == ' ' { None } else { text[..end].rfind(' ') };
    space.filter(|&space| space > end / 2).unwrap_or(end)
}

/// `1 kernel`, `12,000 kernels`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// `1 byte`, `4096 bytes`.
pub(crate) fn bytes(number: u64) -> String {
    format!("{number} byte{}", if number == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`, or past `most`, `a, b and 5 more`.
pub fn listed(names: &[impl AsRef<str>], most: usize) -> String {
    let kept = if names.len() > most { most - 1 } else { names.len() };
    let mut shown: Vec<String> = names[..kept].iter().map(|name| name.as_ref().into()).collect();
    shown.extend((kept < names.len()).then(|| format!("{} more", names.len() - kept)));
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// With commas: `409,773`.
pub fn thousands(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

/// An offset as diagrams and tables write it: `0x0A8`.
pub fn hex(offset: u32) -> String {
    format!("0x{offset:03X}")
}
