//! One line of a log. The formats are those of `rocvirtual.cpp` and `debug.cpp` in ROCm/clr.

use alloc::vec::Vec;
use core::ops::Range;

use super::events;
use crate::launch::Geometry;

/// What the runtime printed for an argument.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Logged {
    /// `ptr:0x10 obj:[0x10-0x20]`, or `ptr:0x10` for an address that it does not know.
    Pointer { address: u64, allocation: Option<Range<u64>> },
    /// `val:-7`, with no size.
    Decimal(i64),
    /// `val:0x7 (size:0x4)` or `0x07 00 ... (size:0x80)`: the first bytes.
    Sized { bytes: Vec<u8>, size: u64 },
    /// `val:` and nothing more.
    Blank,
}

pub enum Record<'a> {
    Arg(usize, Logged),
    Name(&'a str),
    /// With whether it gives the number of dimensions.
    Packet(Geometry, bool),
    /// A graph is replayed. The packets that follow belong to no `ShaderName`.
    Replay,
    Failure(events::Report<'a>),
    Memory(events::MemoryEvent),
    /// A call that launches is entered.
    Call,
    Unreadable,
}

const SOURCE: &str = ":rocvirtual.cpp";

/// Whether it has the runtime's prefix: `:3:file.cpp :805 : 6544540559 us:`.
pub fn is_runtimes(line: &str) -> bool {
    line.split_once(" us:").is_some_and(|(head, _)| head.contains("pp"))
}

/// Each record, with its thread. A terminal may have joined two lines.
pub fn records(line: &str) -> impl Iterator<Item = (&str, Record<'_>)> {
    let mut parts = line.split(SOURCE).peekable();
    let messages = core::iter::from_fn(move || {
        let part = parts.next()?;
        let level = part.rsplit_once(':').filter(|_| parts.peek().is_some());
        Some(level.map_or(part, |(message, _)| message).trim_end())
    });
    messages.filter_map(|text| {
        let tag = thread(text);
        let message =
            text.split_once(" us:").map(|(_, rest)| rest.trim_start()[tag.len()..].trim_start());
        Some((tag, message.and_then(events::memory).map(Record::Memory).or_else(|| record(text))?))
    })
}

/// The process in a thread's tag.
pub fn pid(tag: &str) -> Option<u32> {
    let rest = tag.strip_prefix("[pid:").unwrap_or(tag).trim_start();
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// `[pid:7 tid: 0x7f]`, `7 : [tid:0x7f]` or `[7f]`, after the time.
fn thread(text: &str) -> &str {
    let text = text.split_once(" us:").map_or(text, |(_, message)| message).trim_start();
    let tag = text.split_inclusive(']').next().filter(|tag| tag.ends_with(']')).unwrap_or("");
    let inside = tag.trim_start_matches(|c: char| c.is_ascii_digit() || " :".contains(c));
    let is_id = |id: &str| id.contains("tid:") || hex(id.trim_end_matches(']')).is_some();
    if inside.strip_prefix('[').is_some_and(is_id) { tag } else { "" }
}

fn record(text: &str) -> Option<Record<'_>> {
    let after = |marker: &str| text.split_once(marker).map(|(_, rest)| rest);
    let record = if text.contains("Graph ShaderName") || text.contains("hipGraphLaunch (") {
        Some(Record::Replay)
    } else if let Some(name) = after("ShaderName :") {
        Some(name.trim()).filter(|name| !name.is_empty()).map(Record::Name)
    } else if text.contains("LaunchKernel (") {
        Some(Record::Call)
    } else if let Some(report) = events::failure(text) {
        Some(Record::Failure(report))
    } else if text.contains("Dispatch Header") || text.contains("workgroup=[") {
        // After a failure the runtime prints the stuck packet again, over several bare lines.
        let is_whole = text.contains("Header") && text.contains("workgroup=[");
        if !is_whole && !text.contains(" us:") {
            return None;
        }
        packet(text)
    } else {
        let (index, rest) = text.split("Arg").skip(1).find_map(numbered)?;
        let value = rest.split_once(" = ").map(|(_, value)| value.trim());
        let is_value = |value: &str| ["ptr:", "val:", "0x"].iter().any(|it| value.starts_with(it));
        // A program may print `Arg0: name` itself.
        if !value.is_some_and(is_value) && !text.contains(" us:") {
            return None;
        }
        let value = text.rsplit_once(" = ").and_then(|(_, value)| logged(value.trim()));
        value.map(|value| Record::Arg(index, value))
    };
    Some(record.unwrap_or(Record::Unreadable))
}

fn numbered(text: &str) -> Option<(usize, &str)> {
    let (index, rest) = text.split_once(':')?;
    Some((index.parse().ok()?, rest))
}

fn logged(value: &str) -> Option<Logged> {
    if let Some(pointer) = value.strip_prefix("ptr:") {
        let Some((address, object)) = pointer.split_once("obj:[") else {
            return Some(Logged::Pointer { address: hex(pointer)?, allocation: None });
        };
        let (start, end) = object.strip_suffix(']')?.split_once('-')?;
        let allocation = Some(hex(start)?..hex(end)?);
        return Some(Logged::Pointer { address: hex(address)?, allocation });
    }
    let Some((value, size)) = value.split_once("(size:") else {
        return match value.strip_prefix("val:")? {
            "" => Some(Logged::Blank),
            number => number.parse().ok().map(Logged::Decimal),
        };
    };
    let size = hex(size.strip_suffix(')')?)?;
    let bytes = match value.strip_prefix("val:") {
        Some(number) if matches!(size, 1 | 2 | 4 | 8) => hex(number)?.to_le_bytes().into(),
        // The runtime prints 0 for any other size.
        Some(_) => Vec::new(),
        None => {
            let pairs = value.strip_prefix("0x")?.trim_end_matches([' ', '.', '…']);
            let byte = |pair: &str| u8::from_str_radix(pair, 16).ok().filter(|_| pair.len() == 2);
            pairs.split_whitespace().map(byte).collect::<Option<_>>()?
        }
    };
    Some(Logged::Sized { bytes, size })
}

/// As `%p` prints it: with no `0x` on Windows.
pub fn hex(text: &str) -> Option<u64> {
    match text.trim() {
        "(nil)" => Some(0),
        text => u64::from_str_radix(text.strip_prefix("0x").unwrap_or(text), 16).ok(),
    }
}

fn packet(text: &str) -> Option<Record<'_>> {
    let sizes = |key: &str| -> Option<Vec<u32>> {
        let list = text.split_once(key)?.1.split_once(']')?.0;
        list.split(',').map(|size| size.trim().parse().ok()).collect()
    };
    let group = sizes("workgroup=[")?;
    let grid = sizes("grid=[").or_else(|| {
        let clusters = sizes("cluster_count=[")?.into_iter().zip(sizes("cluster_size=[")?);
        clusters
            .zip(&group)
            .map(|((count, size), &items)| count.checked_mul(size)?.checked_mul(items))
            .collect()
    })?;
    let setup = text.split_once("setup=").and_then(|(_, rest)| rest.split(',').next());
    let spans =
        |sizes: &[u32], count| sizes.get(count..).is_some_and(|r| r.iter().all(|&s| s == 1));
    let count = setup.and_then(|setup| setup.parse().ok());
    let count = count.filter(|&count| count > 0 && spans(&grid, count) && spans(&group, count));
    let geometry = match count {
        Some(count) => Geometry::new(&grid[..count], &group[..count]),
        None => Geometry::new(&grid, &group),
    };
    Some(Record::Packet(geometry.ok()?, count.is_some()))
}
