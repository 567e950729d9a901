//! Tells data from the prompts and prose around it.

use alloc::{borrow::Cow, vec::Vec};

use super::{after_0x, is_hex};

pub struct Line<'a> {
    pub number: usize,
    pub kind: Kind<'a>,
    /// Whether it starts with one space, as the lines of `od -An` do.
    pub is_set_in: bool,
}

pub enum Kind<'a> {
    /// `0010: …`, `0x7f10 <symbol+16>: …`, or without a colon, as `hexdump` and `od` write.
    Addressed {
        address: &'a str,
        has_colon: bool,
        data: &'a str,
    },
    /// Looks like data, and has no address.
    Bare(&'a str),
    /// `*`.
    Repeat,
    /// A command that dumps, from its name on.
    Command(&'a str),
    Other(&'a str),
}

pub fn classify<'a>(lines: &'a [(usize, Cow<str>)]) -> Vec<Line<'a>> {
    let line = |(number, text): &'a (usize, Cow<str>)| Line {
        number: *number,
        kind: kind(text.trim()),
        is_set_in: text.starts_with(' ') && !text.starts_with("  "),
    };
    lines.iter().map(line).collect()
}

/// The words of the last command that dumps.
pub fn command<'a>(lines: &[Line<'a>]) -> Vec<&'a str> {
    let last = lines.iter().rev().find_map(|line| match line.kind {
        Kind::Command(command) => Some(command),
        _ => None,
    });
    last.unwrap_or_default().split_whitespace().take_while(|word| *word != "|").collect()
}

pub fn kind(text: &str) -> Kind<'_> {
    if text == "*" {
        return Kind::Repeat;
    }
    if let Some(kind) = with_colon(text).or_else(|| without_colon(text)) {
        return kind;
    }
    let is_tool = |word: &&str| matches!(*word, "xxd" | "hexdump" | "hd" | "od" | "x");
    let mut starts = text.match_indices([' ', '/']).map(|(at, _)| at + 1).chain([0]);
    let names_tool = |at: &usize| text[*at..].split([' ', '/']).next().filter(is_tool).is_some();
    match starts.find(names_tool) {
        Some(start) => Kind::Command(&text[start..]),
        None if looks_like_data(text) => Kind::Bare(text),
        None => Kind::Other(text),
    }
}

fn with_colon(text: &str) -> Option<Kind<'_>> {
    let (first, rest) = text.split_at(text.find([':', ' ', '\t'])?);
    // rocgdb names the address space: `global#0x7f10`.
    let address = first.rsplit('#').next()?;
    let data = match rest.trim_start().strip_prefix('<') {
        Some(symbol) => symbol
            .match_indices(">:")
            .find_map(|(at, _)| Some(&symbol[at + 2..]).filter(|data| !data.starts_with(':')))?,
        None => rest.strip_prefix(':')?,
    };
    // `00:60:fc` is bytes, and `00: 60 fc` starts with an offset.
    let is_set_off = address.len() > 2 || data.starts_with([' ', '\t']) && looks_like_data(data);
    let is_address = is_hex(after_0x(address).unwrap_or(address)) && is_set_off;
    let is_word = address.len() > 2 && !address.contains(|c: char| c.is_ascii_digit());
    (is_address && !is_word).then_some(Kind::Addressed { address, has_colon: true, data })
}

/// An address differs in width from the words after it, which is how plain hex is told apart.
fn without_colon(text: &str) -> Option<Kind<'_>> {
    let (address, data) = text.split_once([' ', '\t'])?;
    let mut words = data.split_whitespace();
    let (first, has_more) = (words.next()?, words.next().is_some());
    let is_address = is_hex(address) && (6..=16).contains(&address.len());
    let is_set_apart = first.len() != address.len() && (has_more || address.len() < 8);
    (is_address && is_set_apart && is_hexish(first)).then_some(Kind::Addressed {
        address,
        has_colon: false,
        data,
    })
}

fn looks_like_data(text: &str) -> bool {
    let mut words = text.trim_start_matches(['{', '[', '"', ' ']).split_whitespace();
    let is_comment = |word: &str| word.starts_with(['#', '/']);
    words.next().is_some_and(is_hexish)
        && words.next().is_none_or(|word| is_hexish(word) || is_comment(word))
}

/// Hex, or hex with a slip in it.
fn is_hexish(word: &str) -> bool {
    let digits = word.bytes().filter(|byte| byte.is_ascii_hexdigit() || b"x\\".contains(byte));
    let has_number = word.contains(|c: char| c.is_ascii_digit());
    let word = word.trim_end_matches(',');
    word.len() > 1 && (is_hex(word) || (has_number && 2 * digits.count() >= word.len()))
}
