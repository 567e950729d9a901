//! What is known of the bytes that a kernel reads, and arguments that are only there for room.

use alloc::vec::Vec;
use core::ops::Range;

use crate::model::{Kernel, Loads};

/// What a kernel's code loads, with what is preloaded for it.
pub struct Reads {
    /// In order, and apart.
    runs: Vec<Range<u32>>,
    loads: Vec<Range<u32>>,
    is_complete: bool,
}

impl Reads {
    pub fn of(kernel: &Kernel) -> Self {
        let layout = &kernel.layout;
        let loads =
            kernel.loads.clone().filter(|_| layout.projected_from.is_none()).unwrap_or_default();
        let preloaded = layout.preload.map(|it| it.bytes()).filter(|bytes| !bytes.is_empty());
        let runs =
            Loads::new(loads.ranges.iter().cloned().chain(preloaded), true).within(0..u32::MAX);
        // Code that reads nothing at all is a stub, and says nothing of the real kernel.
        Self {
            is_complete: loads.is_complete && layout.preload.is_some() && !runs.is_empty(),
            runs,
            loads: loads.ranges,
        }
    }

    pub fn surely_loads(&self, bytes: &Range<u32>) -> bool {
        self.runs
            .get(self.runs.partition_point(|run| run.end <= bytes.start))
            .is_some_and(|run| run.start < bytes.end)
    }

    pub fn may_load(&self, bytes: &Range<u32>) -> bool {
        !self.is_complete || self.surely_loads(bytes)
    }

    /// Whether one instruction loads exactly `bytes`.
    pub fn loads_as_one(&self, bytes: &Range<u32>) -> bool {
        self.loads
            .binary_search_by_key(&(bytes.start, bytes.end), |load| (load.start, load.end))
            .is_ok()
    }
}

/// Whether a name, or a part of a path, says that it only takes up room: `pad`, `_reserved2`.
pub fn is_called_padding(path: &str) -> bool {
    const WORDS: [&str; 9] =
        ["pad", "padding", "reserved", "rsvd", "unused", "dummy", "spare", "filler", "gap"];
    let is_word = |part: &str| {
        let stem = part.trim_matches(|c: char| !c.is_ascii_alphabetic());
        WORDS.iter().any(|word| word.eq_ignore_ascii_case(stem))
            || (part.starts_with('_') && ["pack", "align"].contains(&stem))
    };
    path.split('.').any(is_word)
}
