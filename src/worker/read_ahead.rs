//! The parts of some bundles that a listing needs, fetched in one read.

use std::ops::Range;

use js_sys::Uint8Array;

/// How many parts share one read, and how many bytes.
const MOST_PARTS: usize = 512;
const MOST_BYTES: u64 = 32 << 20;
/// A longer read costs no less for each byte.
const ENOUGH_BYTES: u64 = 8 << 20;
/// The last part goes on by so much, to the next bundle's table.
const MARGIN: u64 = 16 << 10;
/// Each part costs about as much as reading so many bytes more.
const LARGEST_GAP: u64 = 80 << 10;

pub struct ReadAhead {
    /// In the file, in order.
    pub ranges: Vec<Range<u64>>,
    /// Of all the ranges, one after the other.
    pub bytes: Uint8Array,
}

/// What to read for the parts so far. Those that lie close become one.
#[derive(Default)]
pub struct Plan {
    pub ranges: Vec<Range<u64>>,
    parts: usize,
    bytes: u64,
}

impl Plan {
    pub fn add(&mut self, parts: Vec<Range<u64>>) {
        for Range { start, end } in parts.into_iter().take(MOST_PARTS - self.parts) {
            if self.bytes + (end - start) > MOST_BYTES {
                continue;
            }
            (self.parts, self.bytes) = (self.parts + 1, self.bytes + (end - start));
            match self.ranges.last_mut() {
                Some(last) if start <= last.end + LARGEST_GAP => last.end = last.end.max(end),
                _ => self.ranges.push(start..end),
            }
        }
    }

    /// Reads grow from the size of the `last`, so the first kernel does not wait for a long one.
    pub fn has_room(&self, last: Option<&ReadAhead>) -> bool {
        let last = last.map_or(0, |last| u64::from(last.bytes.length()));
        self.bytes < ENOUGH_BYTES.min(2 * last) && self.parts < MOST_PARTS / 2
    }

    pub fn finish(mut self, file_size: u64) -> Vec<Range<u64>> {
        if let Some(last) = self.ranges.last_mut() {
            last.end = file_size.min(last.end + MARGIN);
        }
        self.ranges
    }
}

impl ReadAhead {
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
