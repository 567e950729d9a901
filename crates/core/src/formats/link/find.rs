//! Finds a link in text that mail, chat, Markdown or a terminal has handled.
//!
//! The payload states its length and has a checksum, so this can be generous and never wrong.

use alloc::{string::String, vec::Vec};

use percent_encoding::percent_decode_str;

use super::{Error, envelope};

/// The `1` of `k1.`.
pub const VERSION: u32 = 1;
/// Each redirector that a link passes through encodes it once more.
const PERCENT_ROUNDS: usize = 3;
/// With no `#`, no more characters than this after `k1.` are a file's extension.
const SHORTEST_BARE: usize = 12;

/// Whether `text` is meant as a link, even one that will not open.
pub fn is_link(text: &str) -> bool {
    let text = tidy(text);
    starts(&text).iter().any(|start| {
        let is_long = start.rest.bytes().take_while(is_in_payload).nth(SHORTEST_BARE).is_some();
        let stands_alone =
            || start.after_hash || !start.before.chars().rev().any(char::is_alphanumeric);
        start.before.ends_with('#') || is_long && stands_alone()
    })
}

/// The compressed stream of the one link in `text`.
pub fn stream(text: &str) -> Result<Vec<u8>, Error> {
    let text = tidy(text);
    // In `[text](url)`, the text is often the same link, shortened.
    let (mut found, mut fault) = (None, Error::NotALink);
    for start in starts(&text) {
        match (start.stream(), &found) {
            (Ok(stream), Some(other)) if stream != *other => return Err(Error::Several),
            (Ok(stream), _) => found = Some(stream),
            (Err(error), _) => fault = error,
        }
    }
    found.ok_or(fault)
}

/// The text without percent-encoding, and with one space wherever a line may have been wrapped.
fn tidy(text: &str) -> String {
    let mut text = String::from(text);
    for _ in 0..PERCENT_ROUNDS {
        text = percent_decode_str(&text).decode_utf8_lossy().into_owned();
    }
    // Mail quotes with `>` and wraps with `=`; shells and Markdown escape with `\`.
    let is_break = |c: char| {
        c.is_whitespace()
            || matches!(c, '>' | '=' | '\\' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
            || c == '\u{feff}'
    };
    let mut lines = text.split(['\n', '\r']);
    let first = lines.next().map(without_comment_end);
    let mut tidied = String::new();
    for line in first.into_iter().chain(lines.map(without_comment_marks)) {
        for piece in line.split(is_break).filter(|piece| !piece.is_empty()) {
            tidied.extend([if tidied.is_empty() { "" } else { " " }, piece]);
        }
    }
    tidied
}

/// A line of a comment in source code, without the marks that its language repeats on each.
fn without_comment_marks(line: &str) -> &str {
    let line = without_comment_end(line);
    let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "/*#;!%>".contains(c));
    let marks = &line[..line.len() - rest.len()];
    // The link's own `#` may come first on a line.
    let starts_link = rest.starts_with('k') && Start::new(rest, 0).is_some();
    if starts_link && marks.contains('#') { line } else { rest }
}

fn without_comment_end(line: &str) -> &str {
    line.trim_end().trim_end_matches("*/")
}

fn is_in_payload(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

/// A place where `k`, a number and a full stop stand.
struct Start<'a> {
    before: &'a str,
    after_hash: bool,
    version: u32,
    rest: &'a str,
}

/// Those after a `#` if there are any: a host or a folder may be called `k8.example`.
fn starts(text: &str) -> Vec<Start<'_>> {
    let mut starts: Vec<_> =
        text.match_indices('k').filter_map(|(at, _)| Start::new(text, at)).collect();
    if starts.iter().any(|start| start.after_hash) {
        starts.retain(|start| start.after_hash);
    }
    starts
}

impl<'a> Start<'a> {
    fn new(text: &'a str, at: usize) -> Option<Self> {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        let version = after[..after.len() - rest.len()].trim().parse().ok()?;
        let in_path = before.ends_with(|c: char| c.is_alphanumeric() || "/._-".contains(c));
        let after_hash = before.trim_end().ends_with('#');
        (!in_path).then_some(Self { before, after_hash, version, rest: rest.strip_prefix('.')? })
    }

    fn stream(&self) -> Result<Vec<u8>, Error> {
        match self.version {
            VERSION => {}
            0 => return Err(Error::Edited),
            newer => return Err(Error::Newer(newer)),
        }
        let rest = self.rest.as_bytes();
        let end = rest.iter().take_while(|byte| is_in_payload(byte) || **byte == b' ').count();
        let places = || (0..end).filter(|&at| rest[at] != b' ');
        let characters: Vec<u8> = places().map(|at| rest[at]).collect();

        let length = envelope::length(&characters)?;
        let Some(last) = places().nth(length - 1) else {
            let goes_on = rest.get(end + 1..).unwrap_or_default().iter().copied();
            let has_stray_sign = end + 1 + goes_on.take_while(is_in_payload).count() == length;
            return Err(if has_stray_sign && end + 1 < length {
                Error::Edited
            } else {
                Error::Cut
            });
        };
        let ends_in_word = rest.get(last + 1).is_some_and(u8::is_ascii_alphanumeric);
        match envelope::unseal(&characters[..length]) {
            Some(stream) if !ends_in_word => Ok(stream),
            // The words after a link that was cut have made up its length.
            None if ends_in_word && last + 1 > length => Err(Error::Cut),
            _ => Err(Error::Edited),
        }
    }
}
