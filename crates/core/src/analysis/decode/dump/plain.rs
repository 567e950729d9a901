//! Hex with no addresses: `xxd -p`, `xxd -i`, `od -An`, or what a program printed.

use alloc::vec::Vec;

use super::line::{self, Kind, Line};
use super::{Error, LABELLED, after_0x, at, hex_pairs, is_hex, margin, unreadable};
use crate::launch::PACKET_SIZE;

const GROUPS: &str = "these groups could be numbers, or bytes in memory order. \
    Write 0x before each if they are numbers, or take out the spaces if they are bytes";
const WIDTHS: &str = "numbers with 0x must all have 2, 4, 8 or 16 digits, to tell their size. \
    For bytes in memory order, leave out the 0x";
const CAPTURE: &str = "this is a dispatch packet and then a segment, as the emulator captures them. \
    Keep only the second word of one line";

pub fn bytes(lines: &[Line]) -> Result<Vec<u8>, Error> {
    let is_data = |line: &Line| matches!(line.kind, Kind::Bare(_));
    let labelled = |line: &Line| matches!(line.kind, Kind::Other(text) if margin::holds_data(text));
    let first =
        lines.iter().position(|line| is_data(line) || labelled(line)).ok_or(Error::Empty)?;
    let last = lines.iter().rposition(is_data).unwrap_or(first);
    let is_od = line::command(lines).first() == Some(&"od");
    let may_be_od = lines.iter().any(|line| is_data(line) && line.is_set_in);
    let mut reader = HexParser { bytes: Vec::new(), width: None, is_od, may_be_od };
    for (index, line) in lines.iter().enumerate() {
        // With no addresses, a line that is passed over would shift all that follows.
        let is_inside = (first..last).contains(&index);
        match line.kind {
            Kind::Bare(text) => reader.line(line.number, text)?,
            Kind::Other(text) if index == first && !starts_with_hex(text) => {
                reader.line(line.number, labelled_data(line.number, text, &lines[first + 1..])?)?;
            }
            Kind::Other(text) if margin::holds_data(text) && !starts_with_hex(text) => {
                return Err(at(line.number, LABELLED));
            }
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

/// The data after the first line's label, if the lines below go on in the same way.
fn labelled_data<'a>(line: usize, text: &'a str, below: &[Line]) -> Result<&'a str, Error> {
    let next = below.iter().find_map(|line| {
        if let Kind::Bare(text) = line.kind { margin::first_width(text) } else { None }
    });
    // A line of unbroken digits may be shorter than the one before it.
    let goes_on = |width: usize| next.is_none_or(|next| next == width || next > 16 && next < width);
    margin::after_label(text)
        .filter(|data| margin::first_width(data).is_some_and(goes_on))
        .ok_or_else(|| at(line, LABELLED))
}

fn starts_with_hex(text: &str) -> bool {
    let word = text.split([' ', ',']).next().unwrap_or_default();
    is_hex(after_0x(word).unwrap_or(word)) && word.contains(|c: char| c.is_ascii_digit())
}

struct HexParser {
    bytes: Vec<u8>,
    /// The bytes in each number with `0x`.
    width: Option<usize>,
    is_od: bool,
    /// `od -An -x` writes pairs of bytes as numbers. From anything else, they are in memory order.
    may_be_od: bool,
}

impl HexParser {
    fn line(&mut self, line: usize, text: &str) -> Result<(), Error> {
        let data = text.split('#').next().and_then(|it| it.split("//").next()).unwrap_or_default();
        let words = data.split(|c: char| c.is_whitespace() || ",:;{}[]\"'\\".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        if let [packet, _] = words[..]
            && packet.len() == 2 * PACKET_SIZE
        {
            return Err(at(line, CAPTURE));
        }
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
                && (matches!(size, 4 | 8) || size == 2 && self.may_be_od)
                && !bytes.iter().eq(bytes.iter().rev())
            {
                return Err(at(line, GROUPS));
            }
            self.bytes.extend(bytes);
        }
        Ok(())
    }
}
