//! Which buffer lies behind a memory fault.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

/// The driver reports a fault by its page.
const PAGE: u64 = 4096;

/// Whether a fault at `address` may come from `pointer`: an index seldom reaches further.
pub fn is_in_reach(address: u64, pointer: u64) -> bool {
    address.abs_diff(pointer) < 1 << 32
}

/// The buffers nearest to a fault at `address`, a phrase each. Of equals, the first leads.
pub fn nearest(address: u64, mut buffers: Vec<(String, Range<u64>)>) -> Vec<String> {
    buffers.sort_by_key(|(_, buffer)| distance(address, buffer));
    let phrase = |(rank, (name, buffer)): (usize, &(String, Range<u64>))| {
        let lead = match rank {
            0 => "the nearest buffer is",
            // One page can lie between two buffers.
            _ if distance(address, buffer) <= PAGE => "as near is",
            _ => return None,
        };
        let (start, size) = (buffer.start, buffer.end.saturating_sub(buffer.start));
        let place = place(address, buffer);
        Some(format!("{lead} {name}, {size} bytes at {start:#x}: the fault is {place}"))
    };
    buffers.iter().enumerate().map_while(phrase).collect()
}

/// How far the faulting page is from a buffer's pages. Of two buffers that touch the page, the
/// one before it is nearer: most faults are overruns.
fn distance(address: u64, buffer: &Range<u64>) -> u64 {
    let end = buffer.end.checked_next_multiple_of(PAGE).unwrap_or(u64::MAX);
    buffer.start.saturating_sub(address).max(address.saturating_sub(end))
}

fn place(address: u64, buffer: &Range<u64>) -> String {
    match (address < buffer.start, distance(address, buffer)) {
        (true, ..=PAGE) => "just before its start".into(),
        (true, gap) => format!("about {gap} bytes before its start"),
        (false, 0) if address < buffer.end => "inside it".into(),
        (false, 0) => "just past its end".into(),
        (false, _) => format!("about {} bytes past its end", address - buffer.end),
    }
}
