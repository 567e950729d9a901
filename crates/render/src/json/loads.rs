//! A kernel's `loads` key, as it is written and read back.

use std::ops::Range;

use kernarg_core::limits;
use kernarg_core::loads::Loads;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct LoadsJson {
    complete: bool,
    ranges: Vec<RangeJson>,
}

#[derive(Serialize, Deserialize)]
struct RangeJson {
    offset: u32,
    size: u32,
}

impl LoadsJson {
    pub fn new(loads: &Loads) -> Self {
        let range = |load: &Range<u32>| RangeJson { offset: load.start, size: load.len() as u32 };
        Self { complete: loads.is_complete, ranges: loads.ranges.iter().map(range).collect() }
    }

    pub fn restore(self) -> Loads {
        let most = limits::LOADS.max as usize;
        let kept = self.ranges.iter().take(most);
        let ranges = kept.map(|load| load.offset..load.offset.saturating_add(load.size));
        Loads::new(ranges, self.complete && self.ranges.len() <= most)
    }
}
