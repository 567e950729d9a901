//! Reads a dump, whichever tool wrote it.

mod agent;
mod columns;
mod debugger;
mod line;
mod margin;
mod plain;

use alloc::{borrow::Cow, string::String, vec::Vec};

use super::Capture;
use crate::binary::{codec, container, elf};
use crate::model::{Cause, limits};
use crate::text;
pub use agent::is_agents_dump;
use line::{Kind, Line};

/// Why a dump cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("there are no bytes here. Give raw bytes, hex, or the output of xxd, hexdump or x/")]
    Empty,
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    #[error("{0}. Dump only the segment")]
    PastLimit(#[from] Cause),
    #[error("this is {0}, not a segment's bytes. If it is those after all, give the command --raw")]
    KnownFormat(&'static str),
    #[error(
        "{size} raw bytes are far more than the segment's {segment}. If they start with it, give the command --raw"
    )]
    FarLonger { size: usize, segment: u32 },
}

const LABELLED: &str = "it seems to hold data after other words. Take out those words, or the line";

/// Files that get named as a dump by mistake, by their first bytes.
const FORMATS: [(&[u8], &str); 13] = [
    (elf::MAGIC, "an ELF file, such as a code object"),
    (container::BUNDLE_MAGIC, "an offload bundle"),
    (container::COMPRESSED_MAGIC, "a compressed offload bundle"),
    (container::OFFLOAD_MAGIC, "an offload binary"),
    (b"BC\xc0\xde", "LLVM bitcode"),
    (b"!<arch>\n", "an archive"),
    (b"PK\x03\x04", "a zip file"),
    (codec::GZIP_MAGIC, "a gzip file"),
    (codec::XZ_MAGIC, "an xz file"),
    (codec::ZSTD_MAGIC, "a zstd file"),
    (b"BZh91AY&SY", "a bzip2 file"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"\x89PNG\r\n", "a picture"),
];

fn at(line: usize, cause: impl Into<String>) -> Error {
    Error::Line { line, cause: cause.into() }
}

fn unreadable(line: usize, word: &str) -> Error {
    let word: String = word.chars().take(24).collect();
    at(line, alloc::format!("cannot read `{word}` as data. Correct it, or dump again with xxd"))
}

/// The bytes of one line.
struct Row {
    line: usize,
    address: u64,
    bytes: Vec<u8>,
    /// Whether a `*` follows: the bytes repeat up to the next row.
    repeats: bool,
}

/// Raw bytes, or the text of any known dump tool.
pub fn read_dump(bytes: &[u8]) -> Result<Capture, Error> {
    read_dump_for(bytes, None)
}

/// Also refuses raw bytes that are far more than a segment of this size.
pub fn read_dump_for(bytes: &[u8], segment: Option<u32>) -> Result<Capture, Error> {
    if let Some((_, format)) = FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(Error::KnownFormat(format));
    }
    limits::DUMP_TEXT.check(bytes.len() as u64)?;
    let text = crate::text::decode(bytes);
    if is_text(&text) {
        return read_text(&text.replace('\0', ""));
    }
    // A launcher rounds its segment up, and may add a block that the kernel does not list.
    match segment
        .filter(|&segment| bytes.len() > (4 * segment as usize).max(segment as usize + 512))
    {
        Some(segment) => Err(Error::FarLonger { size: bytes.len(), segment }),
        None => read_raw(bytes),
    }
}

fn read_text(text: &str) -> Result<Capture, Error> {
    let cleaned: Vec<_> = cleaned(text).collect();
    let cleaned = margin::without_ranks(&cleaned)?;
    if is_agents_dump(text) {
        return assemble(&agent::rows(&cleaned)?);
    }
    let mut lines = line::classify(&cleaned);
    let has_addresses =
        |lines: &[Line]| lines.iter().any(|line| matches!(line.kind, Kind::Addressed { .. }));
    if !has_addresses(&lines) {
        margin::find_counts(&mut lines);
    }
    if !has_addresses(&lines) {
        return read_raw(&plain::bytes(&lines)?);
    }
    if let Some(line) =
        lines.iter().find(|line| matches!(line.kind, Kind::Other(text) if margin::holds_data(text)))
    {
        return Err(at(line.number, LABELLED));
    }
    let rows = if debugger::wrote(&lines) { debugger::rows(&lines) } else { columns::rows(&lines) };
    assemble(&rows?)
}

/// Takes `bytes` as the segment itself, even if they could be text.
pub fn read_raw(bytes: &[u8]) -> Result<Capture, Error> {
    limits::SEGMENT_SIZE.check(bytes.len() as u64)?;
    let mut capture = Capture::new();
    capture.put(0, bytes);
    if bytes.is_empty() { Err(Error::Empty) } else { Ok(capture) }
}

/// Whether pasted text is meant as a dump, readable or not: most of its first lines are data.
pub fn is_dump_text(text: &str) -> bool {
    let cleaned: Vec<_> = cleaned(text).take(64).collect();
    let cleaned = margin::without_ranks(&cleaned).unwrap_or_else(|_| cleaned.clone());
    let lines = line::classify(&cleaned);
    let count = |wanted: fn(&&Line) -> bool| lines.iter().filter(wanted).count();
    let data = count(|line| matches!(line.kind, Kind::Addressed { .. } | Kind::Bare(_)));
    let data = data
        + count(
            |line| matches!(line.kind, Kind::Other(text) if margin::after_label(text).is_some() && margin::holds_data(text)),
        );
    is_agents_dump(text)
        || data > 0 && 2 * data >= count(|line| matches!(line.kind, Kind::Other(_)))
}

fn cleaned(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    text::lines(text).filter(|(_, line)| !line.trim().is_empty())
}

/// A segment all but always has a zero or other control byte, or else many past ASCII.
fn is_text(text: &str) -> bool {
    let is_binary = |c: char| c.is_ascii_control() && !"\t\n\r\x1b\x07\x0c\x1a".contains(c);
    let foreign = text.chars().filter(|&c| !c.is_ascii() && !c.is_whitespace()).count();
    let (binary, all) = (text.matches(is_binary).count(), text.chars().count().max(1));
    // A stray zero in a dump's text must not turn its digits into the segment's bytes.
    4 * foreign < all && (binary == 0 || (32 * binary < all && is_dump_text(text)))
}

/// The lowest address is offset 0.
fn assemble(rows: &[Row]) -> Result<Capture, Error> {
    let filled = || rows.iter().filter(|row| !row.bytes.is_empty());
    let base = filled().map(|row| row.address).min().ok_or(Error::Empty)?;
    let (mut capture, mut total) = (Capture::new(), 0u64);
    capture.address = Some(base).filter(|&base| base != 0);
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| !row.bytes.is_empty()) {
        let next = rows.get(index + 1).map(|next| next.address.saturating_sub(row.address));
        // The closing address also cuts off what fills the last word.
        let is_last = rows.get(index + 1).is_some_and(|next| next.bytes.is_empty());
        let size = match next {
            Some(distance) if row.repeats => distance,
            Some(distance) if is_last => distance.min(row.bytes.len() as u64),
            _ => row.bytes.len() as u64,
        };
        let offset = row.address - base;
        total = total.saturating_add(size);
        limits::SEGMENT_SIZE.check(total)?;
        if offset.saturating_add(size) > limits::SEGMENT_SIZE.max {
            return Err(at(row.line, "its address is far from the others. Keep only one dump"));
        }
        let bytes: Vec<u8> = row.bytes.iter().copied().cycle().take(size as usize).collect();
        let differs =
            |(at, byte): (u32, &u8)| capture.get(at..at + 1).is_some_and(|it| it != [*byte]);
        if (offset as u32..).zip(&bytes).any(differs) {
            return Err(at(row.line, "it gives other bytes for an earlier address. Keep one dump"));
        }
        capture.put(offset as u32, &bytes);
    }
    Ok(capture)
}

/// Pairs of hex digits, in the order written.
fn hex_pairs(digits: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (pairs, []) = digits.as_bytes().as_chunks() else { return None };
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

fn is_hex(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn after_0x(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}
