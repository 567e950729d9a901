//! What an address is, by the allocations at the time of a launch.

use alloc::{format, string::String};
use core::ops::Range;

use super::Dispatch;
use super::memory::{Allocation, Clock, Page};
use crate::analysis::check::Code;

/// The driver reports a fault by its page.
pub const PAGE: u64 = 4096;
/// An index seldom reaches further.
pub const REACH: u64 = 1 << 32;
/// The runtime maps memory in pieces of this size, so an overrun may go so far before it faults.
pub const GRANULE: u64 = 2 << 20;
/// Linux maps nothing below this.
pub const NEAR_NULL: u64 = 64 << 10;

// Where Linux on x86-64 puts a program's own memory.
const MAPPINGS: Range<u64> = 1 << 40..1 << 47;
const HEAP: Range<u64> = 0x5555_0000_0000..0x6600_0000_0000;
const STACK: Range<u64> = 0x7ffc_0000_0000..1 << 47;

/// Such as 1 or all ones, which stand for no address. OpenMP's runtime sends one.
pub fn is_mark(address: u64) -> bool {
    !(NEAR_NULL..NEAR_NULL.wrapping_neg()).contains(&address)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Live(Range<u64>),
    Null,
    Freed(Allocation),
    /// In another GPU's allocation.
    Foreign(Allocation),
    /// The low half of this address, which is in that allocation.
    Truncated(u64, Allocation),
    /// A live pointer starts so many bytes after it.
    Shifted(i32),
    /// If not sure, only because nothing else is left.
    Host {
        is_sure: bool,
    },
    /// A little past the end of this allocation.
    Past(Allocation),
    Stray,
    /// The runtime knows no allocation for it, and its value was not seen.
    NullOrStray,
}

impl Standing {
    /// A pointer to a buffer's end is common, as the end of a range.
    pub fn live(dispatch: &Dispatch, address: u64) -> Option<Self> {
        /// HIP's pool of segments is at least so large.
        const POOL: u64 = 512 << 10;
        let Dispatch { memory, time, device, segment, .. } = *dispatch;
        let holding = memory.holding(address, time)?;
        // The runtime makes its pool at the first launch, and may put it where a buffer was freed.
        let is_pool = segment.is_some_and(|segment| holding.range.contains(&segment))
            && holding.range.end - holding.range.start >= POOL;
        let is_among_segments =
            is_pool && segment.is_some_and(|segment| address < segment.saturating_add(POOL));
        let barred = holding
            .access
            .as_ref()
            .filter(|it| !it.devices.contains(&device) && !memory.reaches_host);
        Some(
            match (barred, is_among_segments.then(|| memory.once_freed(address, time)).flatten()) {
                (_, Some(freed)) => Self::Freed(freed.clone()),
                (Some(access), _) if access.is_on_gpu => Self::Foreign(holding.clone()),
                (Some(_), _) => Self::Host { is_sure: true },
                (None, _) => Self::Live(holding.range.clone()),
            },
        )
    }

    /// For an address in no live allocation, which is known to within `precision` bytes.
    pub fn dead(dispatch: &Dispatch, address: u64, precision: u64) -> Self {
        let Dispatch { memory, time, .. } = *dispatch;
        let before = || {
            let near = memory
                .live_at(time)
                .filter(|it| address.checked_sub(it.range.end).is_some_and(|gap| gap < GRANULE));
            near.max_by_key(|it| it.range.end)
        };
        let page = memory.pages.get(&(address / PAGE));
        let is_host = page == Some(&Page::Host);
        // The rest of a GPU's granule is mapped too.
        let is_in_granule = |it: &&Allocation| {
            it.access.as_ref().is_some_and(|it| it.is_on_gpu)
                && it.range.end / GRANULE == address / GRANULE
        };
        // malloc may have been given a freed buffer's place. Its large blocks start after a header.
        let is_from_malloc = is_host && address % PAGE == 16;
        let is_start =
            |it: &Self| matches!(it, Self::Truncated(whole, of) if *whole == of.range.start);
        // Any allocation that crosses a multiple of 4 GiB has such low halves.
        let cut =
            truncated(dispatch, address, precision).filter(|it| !is_mark(address) || is_start(it));
        if address == 0 {
            Self::Null
        } else if let Some(freed) = memory.freed_at(address, time).filter(|_| !is_from_malloc) {
            Self::Freed(freed.clone())
        } else if let Some(Page::Runtime(range)) = page
            && (range.start..=range.end).contains(&address)
        {
            Self::Live(range.clone())
        } else if let Some(whole) = cut.clone().filter(is_start) {
            whole
        } else if memory.is_host_buffer(address..address.saturating_add(precision))
            && page != Some(&Page::Unmapped)
        {
            Self::Host { is_sure: true }
        } else if let Some(whole) = cut.filter(|_| !is_host) {
            whole
        } else if let Some(allocation) = before().filter(|it| !is_host || is_in_granule(it)) {
            Self::Past(allocation.clone())
        } else if page.is_some() {
            if is_host { Self::Host { is_sure: true } } else { Self::Stray }
        } else if (HEAP.contains(&address) || STACK.contains(&address))
            && !memory.is_around(address)
        {
            Self::Host { is_sure: true }
        } else if MAPPINGS.contains(&address) && memory.is_whole && !memory.is_empty() {
            Self::Host { is_sure: false }
        } else {
            Self::Stray
        }
    }

    pub fn code(&self) -> Option<Code> {
        Some(match self {
            Self::Live(_) => return None,
            Self::Null | Self::NullOrStray => Code::NullPointer,
            Self::Freed(_) => Code::FreedPointer,
            Self::Foreign(_) => Code::ForeignPointer,
            Self::Truncated(..) => Code::TruncatedPointer,
            Self::Shifted(_) => Code::ShiftedPointer,
            Self::Host { .. } => Code::HostPointer,
            Self::Past(_) | Self::Stray => Code::StrayPointer,
        })
    }

    /// What to say after a pointer's name.
    pub fn predicate(&self, clock: Clock) -> String {
        match self {
            Self::Live(_) => "is sound".into(),
            Self::Null => "is null".into(),
            Self::NullOrStray => "is null or outside any allocation".into(),
            Self::Freed(it) => format!("was freed {}", clock.when(it.freed.unwrap_or_default())),
            Self::Foreign(_) => "is in another GPU's memory".into(),
            Self::Truncated(whole, _) => format!("is the low half of {whole:#x}"),
            Self::Shifted(bytes) => {
                format!(
                    "is no pointer, but one lies {} bytes {} it",
                    bytes.abs(),
                    if *bytes < 0 { "before" } else { "after" }
                )
            }
            Self::Host { .. } => "is a host pointer".into(),
            Self::Past(_) | Self::Stray => "is outside any allocation".into(),
        }
    }

    /// How it is known, and what to do.
    pub fn advice(&self, clock: Clock) -> String {
        let bytes = |it: &Allocation| {
            format!(
                "the {} bytes at {:#x}, allocated {}",
                it.range.end - it.range.start,
                it.range.start,
                clock.when(it.made)
            )
        };
        const COPY: &str =
            "The device cannot reach it. Pass a copy in device memory, or register it.";
        match self {
            Self::Live(_) => String::new(),
            Self::Null | Self::NullOrStray => "Null is right for an optional buffer, and faults if the kernel follows it.".into(),
            Self::Freed(it) => format!("That is in {}. Free it only after its last launch.", bytes(it)),
            Self::Foreign(it) => format!("That is in {}, to which this GPU was given no access. Enable peer access, or pass a copy.", bytes(it)),
            Self::Truncated(_, it) => {
                format!("In full, that is in {}. Look for an int or another 32-bit type that it passed through.", bytes(it))
            }
            Self::Shifted(_) => "The host lays the arguments out otherwise. Find where with `kernarg check --host`.".into(),
            Self::Host { is_sure: true } => format!("That is the process's own memory. {COPY}"),
            Self::Host { is_sure: false } => {
                format!("The runtime never allocated that, and it lies where malloc's memory does. {COPY}")
            }
            Self::Past(it) => format!("That is past the end of {}. Check the offset that was added.", bytes(it)),
            Self::Stray => "No allocation is known there. If the kernel follows it, it faults, unless the memory came \
                from elsewhere than the runtime."
                .into(),
        }
    }
}

fn truncated(dispatch: &Dispatch, address: u64, precision: u64) -> Option<Standing> {
    let low = address as u32;
    // A fault's address has 48 bits.
    let is_extended = matches!(address >> 32, 0xffff | 0xffff_ffff) && (low as i32) < 0;
    if !is_extended && !(NEAR_NULL..REACH).contains(&address) {
        return None;
    }
    let live = || dispatch.memory.live_at(dispatch.time).filter(|it| it.range.start >= REACH);
    let offset =
        |it: &Allocation| u64::from(low.wrapping_sub((it.range.start & !(precision - 1)) as u32));
    let holding =
        live().filter(|it| offset(it) < it.range.end - (it.range.start & !(precision - 1)));
    let nearest = holding.min_by_key(|it| (offset(it), core::cmp::Reverse(it.made)))?;
    // Among gigabytes, any number is the low half of some address.
    let is_telling = offset(nearest) == 0
        || live().map(|it| it.range.end - it.range.start).fold(0, u64::saturating_add) < REACH / 16;
    let whole = (nearest.range.start & !(precision - 1)) + offset(nearest);
    (is_telling || is_extended)
        .then(|| Standing::Truncated(whole.max(nearest.range.start), nearest.clone()))
}
