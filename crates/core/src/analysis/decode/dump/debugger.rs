//! What gdb's and rocgdb's `x/` prints: an address, then numbers of one unit.

use alloc::vec::Vec;

use super::line::{Kind, Line};
use super::{Error, Row, after_0x, at, is_hex, unreadable};

const NO_UNIT: &str = "nothing tells the size of these numbers. \
    Put the x/ command, with b, h, w or g, on a line above them, or dump again with x/Nxw";
const NOT_INTEGERS: &str = "only integers give the exact bytes. Dump again with x/Nxw";

/// A line before its unit is known.
struct Draft<'a> {
    line: usize,
    address: u64,
    words: Vec<&'a str>,
    /// What follows the slash of the command that printed it.
    format: &'a str,
    /// The line of that command.
    command: usize,
}

/// Other tools write `0x` before addresses too, but then bare hex, set off by spaces.
pub fn wrote(lines: &[Line]) -> bool {
    let data = || {
        lines.iter().filter_map(|line| match line.kind {
            Kind::Addressed { address, data, .. } => after_0x(address).and(Some(data)),
            _ => None,
        })
    };
    let is_bare_hex = |word: &str| {
        let is_no_decimal = word.starts_with('0') || word.parse::<u64>().is_err();
        is_hex(word) && word.len().is_multiple_of(2) && is_no_decimal
    };
    let is_asked = |line: &Line| matches!(line.kind, Kind::Command(it) if format_of(it).is_some());
    data().next().is_some()
        && (lines.iter().any(is_asked)
            || data().any(|data| data.starts_with('\t'))
            || !data().flat_map(str::split_whitespace).any(is_bare_hex))
}

fn format_of(command: &str) -> Option<&str> {
    command.strip_prefix('x')?.trim_start().strip_prefix('/')?.split(' ').next()
}

pub fn rows(lines: &[Line]) -> Result<Vec<Row>, Error> {
    let (mut drafts, mut format, mut command) = (Vec::new(), "", 0);
    for &Line { number: line, ref kind, .. } in lines {
        match *kind {
            Kind::Command(text) => (format, command) = (format_of(text).unwrap_or_default(), line),
            Kind::Addressed { address: digits, data, .. } => {
                let address = after_0x(digits).and_then(|it| u64::from_str_radix(it, 16).ok());
                let address = address.ok_or_else(|| unreadable(line, digits))?;
                drafts.push(Draft { line, address, words: words(data), format, command });
            }
            Kind::Bare(text) => return Err(unreadable(line, text)),
            _ => {}
        }
    }
    drafts.retain(|draft| !draft.words.is_empty());
    let mut rows = Vec::new();
    for printed in drafts.chunk_by(|a, b| a.command == b.command) {
        let mut unit = None;
        for (index, draft) in printed.iter().enumerate() {
            unit = draft.unit(printed.get(index + 1), unit);
            rows.push(draft.row(unit)?);
        }
    }
    Ok(rows)
}

/// Without the symbols that `x/a` adds, or gdb's words at the end of readable memory.
fn words(data: &str) -> Vec<&str> {
    let data = data.split("Cannot access memory").next().unwrap_or_default();
    let mut depth = 0;
    let is_outside_symbol = |word: &&str| {
        let is_outside = depth == 0 && !word.starts_with('<');
        if !is_outside {
            depth += word.matches('<').count();
            depth = depth.saturating_sub(word.matches('>').count());
        }
        is_outside
    };
    data.split_whitespace().filter(is_outside_symbol).collect()
}

impl Draft<'_> {
    /// By the command, else the digits, else the step to the next line, else as the line before.
    fn unit(&self, next: Option<&Self>, before: Option<usize>) -> Option<usize> {
        let letters = [('a', 8), ('b', 1), ('h', 2), ('w', 4), ('g', 8)];
        let asked = letters.into_iter().find(|(letter, _)| self.format.contains(*letter));
        let count = self.words.len() as u64;
        let step = next.and_then(|next| next.address.checked_sub(self.address));
        let stepped = step.filter(|step| step.is_multiple_of(count)).map(|step| step / count);
        let stepped = stepped.and_then(|unit| usize::try_from(unit).ok());
        let is_unit = |unit: &usize| matches!(unit, 1 | 2 | 4 | 8);
        let found = [asked.map(|it| it.1), self.padded_unit(), stepped, before];
        found.into_iter().flatten().find(is_unit)
    }

    /// Hex and binary are padded to their unit.
    fn padded_unit(&self) -> Option<usize> {
        let first = self.words[0];
        let is_even = self.words.iter().all(|word| word.len() == first.len());
        match after_0x(first) {
            Some(digits) if is_even && digits.len().is_multiple_of(2) => Some(digits.len() / 2),
            None if self.is_binary() => Some(first.len() / 8),
            _ => None,
        }
    }

    fn is_binary(&self) -> bool {
        let is_bits = |word: &&str| {
            word.len().is_multiple_of(8) && word.bytes().all(|byte| b"01".contains(&byte))
        };
        let is_padded = self.words.iter().any(|word| word.starts_with('0') || word.len() > 20);
        self.format.contains('t') || (is_padded && self.words.iter().all(is_bits))
    }

    fn row(&self, unit: Option<usize>) -> Result<Row, Error> {
        let is_float = |word: &&str| word.contains(['.', '\'', '"']) || word.contains("e-");
        if self.format.contains(['f', 'c', 's', 'i']) || self.words.iter().any(is_float) {
            return Err(at(self.line, NOT_INTEGERS));
        }
        let unit = unit.ok_or_else(|| at(self.line, NO_UNIT))?;
        let (mut bytes, is_binary) = (Vec::new(), self.is_binary());
        for word in &self.words {
            let (digits, radix) = match after_0x(word) {
                Some(digits) => (digits, 16),
                None if is_binary => (*word, 2),
                None => (*word, if word.starts_with('0') { 8 } else { 10 }),
            };
            let range = -(1 << (8 * unit - 1))..1 << (8 * unit);
            let number = i128::from_str_radix(digits, radix).ok().filter(|it| range.contains(it));
            bytes.extend(&number.ok_or_else(|| unreadable(self.line, word))?.to_le_bytes()[..unit]);
        }
        Ok(Row { line: self.line, address: self.address, bytes, repeats: false })
    }
}
