//! The history of one process's allocations.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

const HOST_BUFFERS_KEPT: usize = 256;

/// What the times of a [`Memory`] count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Clock {
    /// The lines of a log.
    #[default]
    Lines,
    /// A launch's number times [`Clock::EVENTS`], plus how many events have come since that launch.
    Launches,
}

impl Clock {
    /// How many events between two launches are told apart.
    pub const EVENTS: usize = 1 << 24;

    pub(super) fn when(self, time: usize) -> String {
        match self {
            Self::Lines => format!("at line {time}"),
            Self::Launches => format!("before launch {}", time / Self::EVENTS + 1),
        }
    }
}

/// Who may reach an allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Access {
    pub is_on_gpu: bool,
    pub devices: Vec<u64>,
}

/// What a page was seen to be, apart from the history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Page {
    /// Nothing is there.
    Unmapped,
    /// The process has it, and the runtime does not know it.
    Host,
    /// The runtime has this there, such as a signal or a queue.
    Runtime(Range<u64>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Allocation {
    pub range: Range<u64>,
    pub made: usize,
    pub freed: Option<usize>,
    /// `None` if any device may, or that is unknown.
    pub access: Option<Access>,
}

/// What a process has allocated and freed, and when.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Memory {
    /// By their starts.
    live: BTreeMap<u64, Allocation>,
    freed: VecDeque<Allocation>,
    /// The latest that were copied to or from.
    host_buffers: VecDeque<Range<u64>>,
    /// By page number.
    pub pages: BTreeMap<u64, Page>,
    /// The program's static data and heap, if they are known.
    pub data_and_heap: Range<u64>,
    /// What its times count.
    pub clock: Clock,
    /// From the lowest address that it has had to the highest.
    bounds: Range<u64>,
    /// Whether it goes back to the process's start.
    pub is_whole: bool,
    /// Whether the device can reach ordinary host memory, as with XNACK.
    pub reaches_host: bool,
}

impl Memory {
    /// Records an allocation. It replaces a live one with the same start.
    pub fn allocate(&mut self, range: Range<u64>, time: usize) {
        if range.start > 0 && !range.is_empty() {
            let start = if self.bounds.is_empty() {
                range.start
            } else {
                self.bounds.start.min(range.start)
            };
            self.bounds = start..self.bounds.end.max(range.end);
            self.live
                .insert(range.start, Allocation { range, made: time, freed: None, access: None });
        }
    }

    /// From now on only `owner` may reach the allocation at `start`, and whom it is shared with.
    pub fn restrict(&mut self, start: u64, owner: u64, is_on_gpu: bool) {
        if let Some(allocation) = self.live.get_mut(&start) {
            allocation.access = Some(Access { is_on_gpu, devices: Vec::from([owner]) });
        }
    }

    /// Lets `device` reach the allocation that has `address`.
    pub fn share(&mut self, address: u64, device: u64) {
        let holding = self
            .live
            .range_mut(..=address)
            .next_back()
            .filter(|(_, it)| it.range.contains(&address));
        if let Some(access) = holding
            .and_then(|(_, it)| it.access.as_mut())
            .filter(|it| !it.devices.contains(&device))
        {
            access.devices.push(device);
        }
    }

    /// For host memory that was only lent to the device.
    pub fn forget(&mut self, start: u64) {
        self.live.remove(&start);
    }

    /// Forgets all but so many of the latest frees.
    pub fn keep_freed(&mut self, count: usize) {
        self.freed.drain(..self.freed.len().saturating_sub(count));
    }

    /// The allocation that has `address` or ends at it, at that time.
    pub(super) fn holding(&self, address: u64, time: usize) -> Option<&Allocation> {
        if !(self.bounds.start..=self.bounds.end).contains(&address) {
            return None;
        }
        // Only allocations that overlap, or that were freed since, need a search.
        let nearest = self.live.range(..=address).next_back().map(|(_, it)| it);
        nearest.filter(|it| it.range.contains(&address) && it.made <= time).or_else(|| {
            let holding =
                self.live_at(time).filter(|it| (it.range.start..=it.range.end).contains(&address));
            holding.max_by_key(|it| (it.range.contains(&address), it.made))
        })
    }

    /// The extent of the allocation that has `address` now.
    pub fn extent_at(&self, address: u64) -> Option<Range<u64>> {
        self.holding(address, usize::MAX)
            .map(|it| it.range.clone())
            .filter(|range| range.contains(&address))
    }

    /// The latest allocation that had `address` and was freed by then, whatever has it since.
    pub(super) fn once_freed(&self, address: u64, time: usize) -> Option<&Allocation> {
        let mut freed = self.freed.iter().rev().take_while(|_| self.bounds.contains(&address));
        freed.find(|it| it.range.contains(&address) && it.freed.is_some_and(|freed| freed <= time))
    }

    /// Takes note of an allocation that is in use, in case its making was not seen.
    pub fn notice(&mut self, range: Range<u64>, time: usize) {
        if !self.live.contains_key(&range.start) {
            self.allocate(range, time);
        }
    }

    /// Does nothing unless a live allocation starts there.
    pub fn free(&mut self, start: u64, time: usize) {
        self.freed
            .extend(self.live.remove(&start).map(|it| Allocation { freed: Some(time), ..it }));
    }

    /// Takes note of memory that the program itself calls the host's.
    pub fn notice_host(&mut self, range: Range<u64>) {
        self.host_buffers.push_back(range);
        self.host_buffers.drain(..self.host_buffers.len().saturating_sub(HOST_BUFFERS_KEPT));
    }

    /// Forgets all but so many allocations: the freed first, and of those the oldest.
    pub fn keep_at_most(&mut self, count: usize) {
        while self.live.len() + self.freed.len() > count {
            self.is_whole = false;
            if self.freed.pop_front().is_none() {
                self.live.pop_first();
            }
        }
    }

    /// Whether any allocation, live or freed, is within an index's reach of `address`.
    pub fn is_around(&self, address: u64) -> bool {
        self.made_before(usize::MAX)
            .any(|it| it.range.start.abs_diff(address) < super::standing::REACH)
    }

    /// Whether it has no allocation at all.
    pub fn is_empty(&self) -> bool {
        self.live.is_empty() && self.freed.is_empty()
    }

    fn made_before(&self, time: usize) -> impl Iterator<Item = &Allocation> {
        self.live.values().chain(&self.freed).filter(move |it| it.made <= time)
    }

    pub(super) fn live_at(&self, time: usize) -> impl Iterator<Item = &Allocation> {
        self.made_before(time).filter(move |it| it.freed.is_none_or(|freed| freed > time))
    }

    /// The allocation that last had `address`, if that was freed by then.
    pub(super) fn freed_at(&self, address: u64, time: usize) -> Option<&Allocation> {
        let is_reused = |freed: &Allocation| {
            self.live_at(time).any(|it| it.range.contains(&address) && it.made > freed.made)
        };
        self.once_freed(address, time).filter(|freed| !is_reused(freed))
    }

    pub(super) fn is_host_buffer(&self, addresses: Range<u64>) -> bool {
        self.host_buffers
            .iter()
            .chain([&self.data_and_heap])
            .any(|it| it.start < addresses.end && addresses.start < it.end)
    }
}
