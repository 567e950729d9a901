//! The parts of a bundle that a listing needs, fetched in one read.

use std::ops::Range;

use js_sys::Uint8Array;

/// How many parts of a bundle share one read, and how many bytes.
const MOST_PARTS: usize = 64;
const MOST_BYTES: u64 = 32 << 20;
/// Each part goes on by so much: after the last, to the next bundle's table.
const MARGIN: u64 = 16 << 10;

pub struct ReadAhead {
    /// In the file, in order.
    pub ranges: Vec<Range<u64>>,
    /// Of all the ranges, one after the other.
    pub bytes: Uint8Array,
}

impl ReadAhead {
    /// What to read for these parts. Those that lie close become one.
    pub fn ranges_for(parts: Vec<Range<u64>>, file_size: u64) -> Vec<Range<u64>> {
        let mut joined: Vec<Range<u64>> = Vec::new();
        let mut room = MOST_BYTES;
        for Range { start, end } in parts.into_iter().take(MOST_PARTS) {
            let Some(left) = room.checked_sub(end - start) else { continue };
            room = left;
            let end = file_size.min(end + MARGIN);
            match joined.last_mut() {
                Some(last) if start <= last.end + 4 * MARGIN => last.end = last.end.max(end),
                _ => joined.push(start..end),
            }
        }
        joined
    }

    /// `None` unless one range has it all.
    pub fn part(&self, wanted: &Range<u64>) -> Option<Uint8Array> {
        let mut before = 0;
        for Range { start, end } in &self.ranges {
            if *start <= wanted.start && wanted.end <= *end {
                let place = |offset: u64| (before + offset - start) as u32;
                return Some(self.bytes.subarray(place(wanted.start), place(wanted.end)));
            }
            before += end - start;
        }
        None
    }
}
