//! Which bytes of the segment a kernel's code loads.

use alloc::vec::Vec;
use core::ops::Range;

/// The scalar loads that a kernel makes through its kernarg pointer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Loads {
    /// Each distinct load, by start and then by end. They may overlap, or pass the segment.
    pub ranges: Vec<Range<u32>>,
    /// False once the pointer escapes: whether other bytes are read is then unknown.
    pub is_complete: bool,
}

impl Loads {
    /// The first 16 runs of loaded bytes that start past all that a layout has. A diagram draws
    /// them last, and a selection numbers them on from the layout's parts.
    pub fn beyond(&self, layout: &super::Layout) -> Vec<Range<u32>> {
        const MOST: usize = 16;
        let past = self.ranges.iter().filter(|load| load.start >= layout.extent());
        Self::new(past.cloned(), true).within(0..u32::MAX).into_iter().take(MOST).collect()
    }

    /// From ranges in any order, with repeats.
    pub fn new(ranges: impl IntoIterator<Item = Range<u32>>, is_complete: bool) -> Self {
        let mut keys: Vec<_> = ranges.into_iter().map(|range| (range.start, range.end)).collect();
        keys.sort_unstable();
        keys.dedup();
        Self { ranges: keys.into_iter().map(|(start, end)| start..end).collect(), is_complete }
    }

    pub(crate) fn keep_within_limit(&mut self) {
        let most = crate::model::limits::LOADS.max as usize;
        self.is_complete &= self.ranges.len() <= most;
        self.ranges.truncate(most);
    }

    /// The loaded bytes among `bytes`, in runs that do not touch.
    pub fn within(&self, bytes: Range<u32>) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        for load in &self.ranges {
            let (start, end) = (load.start.max(bytes.start), load.end.min(bytes.end));
            match runs.last_mut() {
                _ if start >= end => {}
                Some(last) if start <= last.end => last.end = last.end.max(end),
                _ => runs.push(start..end),
            }
        }
        runs
    }
}
