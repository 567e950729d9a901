//! An address, groups of hex digits and perhaps the same bytes as text: `xxd`, `hexdump` and `od`.

use alloc::vec::Vec;

use super::line::{self, Kind, Line};
use super::{Error, Row, after_0x, at, hex_pairs, is_hex, unreadable};

const ORDER: &str = "nothing tells whether these groups are bytes in memory order or, as from \
    `xxd -e`, numbers. Put the xxd command on a line above them, or dump again with plain xxd";
const OFFSETS: &str =
    "the offsets do not count the bytes, in hex or in decimal. Keep one whole dump, of one process";
const NOT_HEX: &str = "these are not hex digits. Dump again with `hexdump -C` or plain xxd";

/// A line before its byte order and the radix of its address are known.
struct Draft<'a> {
    line: usize,
    address: &'a str,
    has_colon: bool,
    groups: Vec<Vec<u8>>,
    text: &'a str,
    repeats: bool,
}

pub fn rows(lines: &[Line]) -> Result<Vec<Row>, Error> {
    let mut drafts: Vec<Draft> = Vec::new();
    for &Line { number, ref kind, .. } in lines {
        match (kind, drafts.last_mut()) {
            (&Kind::Addressed { address, has_colon, data }, _) => {
                drafts.push(Draft::new(number, address, has_colon, data)?);
            }
            (Kind::Repeat, Some(last)) => last.repeats = true,
            (&Kind::Bare(end), Some(last)) if !last.has_colon && is_like(end, last.address) => {
                drafts.push(Draft::new(number, end, false, "")?);
            }
            (Kind::Bare(text), _) => return Err(unreadable(number, text)),
            _ => {}
        }
    }
    let command = line::command(lines);
    let are_numbers = are_numbers(&drafts, &command)?;
    let radix = radix(&drafts, &command)?;
    let row = |draft: &Draft| {
        let address = draft.address(radix).ok_or_else(|| unreadable(draft.line, draft.address))?;
        let bytes = draft.bytes(are_numbers);
        Ok(Row { line: draft.line, address, bytes, repeats: draft.repeats })
    };
    drafts.iter().map(row).collect()
}

fn is_like(word: &str, address: &str) -> bool {
    is_hex(word) && word.len() == address.len()
}

impl<'a> Draft<'a> {
    fn new(line: usize, address: &'a str, has_colon: bool, data: &'a str) -> Result<Self, Error> {
        let (digits, text) = match has_colon {
            true => split_text(data.trim_start()),
            false => data.split_at(data.find(['|', '>']).unwrap_or(data.len())),
        };
        let words: Vec<_> = digits.split_whitespace().collect();
        let width = words.first().map_or(2, |word| word.len());
        let group = |(index, word): (usize, &&str)| {
            let fits = word.len() == width || (word.len() < width && index + 1 == words.len());
            hex_pairs(word).filter(|_| fits).ok_or_else(|| unreadable(line, word))
        };
        let is_other_radix = !has_colon && !matches!(width, 2 | 4 | 8 | 16);
        let is_bits = width == 8 && words.len() == text.trim().len() && words.len() > 1;
        if is_other_radix || (is_bits && digits.bytes().all(|byte| b"01 ".contains(&byte))) {
            return Err(at(line, NOT_HEX));
        }
        let groups = words.iter().enumerate().map(group).collect::<Result<_, _>>()?;
        Ok(Self { line, address, has_colon, groups, text: text.trim(), repeats: false })
    }

    fn address(&self, radix: u32) -> Option<u64> {
        u64::from_str_radix(after_0x(self.address).unwrap_or(self.address), radix).ok()
    }

    fn bytes(&self, are_numbers: bool) -> Vec<u8> {
        let mut groups = self.groups.clone();
        groups.iter_mut().filter(|_| are_numbers).for_each(|group| group.reverse());
        groups.concat()
    }

    fn agrees_with_text(&self, are_numbers: bool) -> bool {
        let shown = |byte: u8| if byte.is_ascii_graphic() { byte } else { b'.' };
        let bytes = self.bytes(are_numbers).into_iter().filter(|&byte| byte != b' ');
        bytes.map(shown).eq(self.text.bytes().filter(|&byte| byte != b' '))
    }
}

/// Two spaces come before the text. They also come before the short last group of `xxd -e`, and
/// halfway along some tools' lines, so the text is the first tail with no more than a byte's worth
/// of characters for each byte.
fn split_text(data: &str) -> (&str, &str) {
    let (mut digits, mut rest) = (0, data);
    while let Some((before, after)) = rest.split_once("  ") {
        digits += before.bytes().filter(|&byte| byte != b' ').count();
        rest = after.trim_start();
        let next = rest.split(' ').next().unwrap_or_default();
        let goes_on = is_hex(next) && rest.len() > digits / 2;
        if !goes_on {
            return (&data[..data.len() - rest.len()], rest);
        }
    }
    (data, "")
}

/// Whether each group is a little-endian number.
fn are_numbers(drafts: &[Draft], command: &[&str]) -> Result<bool, Error> {
    let Some(telling) = drafts.iter().find(|draft| draft.bytes(true) != draft.bytes(false)) else {
        return Ok(false);
    };
    if !telling.has_colon {
        return Ok(true);
    }
    let votes = |order: bool| {
        drafts.iter().any(|it| it.agrees_with_text(order) && !it.agrees_with_text(!order))
    };
    match (votes(false), votes(true), command) {
        (true, false, _) => Ok(false),
        (false, true, _) => Ok(true),
        (_, _, ["xxd", options @ ..]) => Ok(options.contains(&"-e")),
        // Pairs are what xxd writes unasked, and -e takes only powers of two up to 16.
        _ if !matches!(telling.groups[0].len(), 4 | 8) => Ok(false),
        _ => Err(at(telling.line, ORDER)),
    }
}

/// The first radix in which each row starts where the one before it ends.
fn radix(drafts: &[Draft], command: &[&str]) -> Result<u32, Error> {
    let steps_fit = |drafts: &[Draft], radix: u32| {
        drafts.array_windows().all(|[row, next]| {
            let size = row.groups.iter().map(Vec::len).sum::<usize>() as u64;
            // Only the last group can be filled up with bytes that are not there.
            let width = row.groups.first().map_or(1, Vec::len) as u64;
            let step = next.address(radix).zip(row.address(radix));
            step.and_then(|(next, own)| next.checked_sub(own)).is_some_and(|step| {
                match (row.repeats, next.groups.is_empty()) {
                    (true, is_end) => is_end || step.is_multiple_of(size),
                    (false, true) => step <= size && size - step < width,
                    (false, false) => step == size,
                }
            })
        })
    };
    // `od` counts in octal. `hexdump` has as many digits, but writes only pairs of bytes.
    let is_od = drafts.first().is_some_and(|first| {
        let is_pairs = first.groups.first().is_some_and(|group| group.len() == 2);
        first.address.len() == 7 && (!is_pairs || command.first() == Some(&"od"))
    });
    let likeliest = if is_od { [8, 16, 10] } else { [16, 8, 10] };
    // The tools pad their offsets. A program's own loop counts in either radix.
    let is_own_loop =
        |first: &Draft| first.address.len() < 6 && drafts.iter().all(|it| it.address(10).is_some());
    // A closing address tells `od`'s decimals from hex bytes, which they may look like.
    let has_closing = drafts.last().is_some_and(|last| !last.has_colon && last.groups.is_empty());
    let closes_wrongly = has_closing
        && !likeliest
            .into_iter()
            .any(|radix| steps_fit(&drafts[drafts.len().saturating_sub(2)..], radix));
    let unclear = drafts.first().filter(|first| closes_wrongly || is_own_loop(first));
    match (likeliest.into_iter().find(|&radix| steps_fit(drafts, radix)), unclear) {
        (None, Some(first)) => Err(at(first.line, OFFSETS)),
        (radix, _) => Ok(radix.unwrap_or(likeliest[0])),
    }
}
