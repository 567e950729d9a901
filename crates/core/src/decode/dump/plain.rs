//! Hex with no addresses: `xxd -p`, `xxd -i`, `od -An`, or what a program printed.

use alloc::vec::Vec;

use super::line::{self, Kind, Line};
use super::{Error, after_0x, at, hex_pairs, is_hex, unreadable};

const GROUPS: &str = "these groups could be numbers, or bytes in memory order. \
    Write 0x before each if they are numbers, or take out the spaces if they are bytes";
const WIDTHS: &str = "numbers with 0x must all have 2, 4, 8 or 16 digits, to tell their size. \
    For bytes in memory order, leave out the 0x";

pub fn bytes(lines: &[Line]) -> Result<Vec<u8>, Error> {
    let is_data = |line: &Line| matches!(line.kind, Kind::Bare(_));
    let first = lines.iter().position(is_data).ok_or(Error::Empty)?;
    let last = lines.iter().rposition(is_data).unwrap_or(first);
    let is_od = line::command(lines).first() == Some(&"od");
    let mut reader = Reader { bytes: Vec::new(), width: None, is_od };
    for (index, line) in lines.iter().enumerate() {
        // With no addresses, a line that is passed over would shift all that follows.
        let is_inside = (first..last).contains(&index);
        match line.kind {
            Kind::Bare(text) => reader.line(line.number, text)?,
            Kind::Other(text) if is_inside || starts_with_hex(text) => {
                reader.line(line.number, text)?;
            }
            Kind::Command(_) if is_inside => {
                return Err(at(line.number, "a second dump starts here. Keep only one"));
            }
            Kind::Repeat => {
                return Err(at(line.number, "`*` hides how many bytes repeat. Dump with -v"));
            }
            _ => {}
        }
    }
    Ok(reader.bytes)
}

fn starts_with_hex(text: &str) -> bool {
    let word = text.split([' ', ',']).next().unwrap_or_default();
    is_hex(after_0x(word).unwrap_or(word)) && word.contains(|c: char| c.is_ascii_digit())
}

struct Reader {
    bytes: Vec<u8>,
    /// The bytes in each number with `0x`.
    width: Option<usize>,
    is_od: bool,
}

impl Reader {
    fn line(&mut self, line: usize, text: &str) -> Result<(), Error> {
        let data = text.split('#').next().and_then(|it| it.split("//").next()).unwrap_or_default();
        let words = data.split(|c: char| c.is_whitespace() || ",:;{}[]\"\\".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        for word in &words {
            let number = after_0x(word);
            let digits = number.or(word.strip_prefix('x')).unwrap_or(word);
            let mut bytes = hex_pairs(digits).ok_or_else(|| match (is_hex(digits), number) {
                (true, Some(_)) => at(line, WIDTHS),
                (true, None) => at(line, "an odd number of hex digits. Write two for each byte"),
                _ => unreadable(line, word),
            })?;
            let size = bytes.len();
            if number.is_some()
                && (!matches!(size, 1 | 2 | 4 | 8) || *self.width.get_or_insert(size) != size)
            {
                return Err(at(line, WIDTHS));
            }
            if number.is_some() || self.is_od {
                bytes.reverse();
            } else if words.len() > 1
                && matches!(size, 4 | 8)
                && !bytes.iter().eq(bytes.iter().rev())
            {
                return Err(at(line, GROUPS));
            }
            self.bytes.extend(bytes);
        }
        Ok(())
    }
}
