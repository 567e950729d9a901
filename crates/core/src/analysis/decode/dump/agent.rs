//! The segment as the ROCm debug agent prints it, among registers and other memory.

use alloc::{borrow::Cow, vec::Vec};

use super::{Error, Row, after_0x, at, unreadable};

const HEADING: &str = "(kernarg segment";

/// Whether the text has the agent's heading for the segment.
pub fn is_agents_dump(text: &str) -> bool {
    text.contains("(kernarg") && crate::text::lines(text).any(|(_, line)| line.contains(HEADING))
}

/// Each wave of a launch repeats it.
pub fn rows(lines: &[(usize, Cow<str>)]) -> Result<Vec<Row>, Error> {
    let mut first: Option<Vec<Row>> = None;
    for (place, (heading, _)) in
        lines.iter().enumerate().filter(|(_, (_, text))| is_agents_dump(text))
    {
        let data = lines[place + 1..]
            .iter()
            .map_while(|(line, text)| Some((*line, after_0x(text.trim())?.split_once(':')?)));
        let rows = data
            .map(|(line, (address, words))| row(line, address, words))
            .collect::<Result<Vec<_>, _>>()?;
        let content = |rows: &[Row]| {
            rows.iter().map(|row| (row.address, row.bytes.clone())).collect::<Vec<_>>()
        };
        match &first {
            Some(first) if content(first) != content(&rows) => {
                return Err(at(
                    *heading,
                    "the segment of another launch starts here. Keep only one",
                ));
            }
            Some(_) => {}
            None => first = Some(rows),
        }
    }
    first.ok_or(Error::Empty)
}

fn row(line: usize, address: &str, words: &str) -> Result<Row, Error> {
    let dword = |word: &str| {
        u32::from_str_radix(word, 16)
            .ok()
            .filter(|_| word.len() == 8)
            .ok_or_else(|| unreadable(line, word))
    };
    let dwords = words.split_whitespace().map(dword).collect::<Result<Vec<_>, _>>()?;
    let address = u64::from_str_radix(address, 16).map_err(|_| unreadable(line, address))?;
    Ok(Row {
        line,
        address,
        bytes: dwords.into_iter().flat_map(u32::to_le_bytes).collect(),
        repeats: false,
    })
}
