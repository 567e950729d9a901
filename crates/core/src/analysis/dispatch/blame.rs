//! Which pointer explains the address of a memory fault, if any does.

use alloc::{format, string::String, vec, vec::Vec};
use core::ops::Range;

use super::Dispatch;
use super::memory::Clock;
use super::pointers::Pointer;
use super::standing::{GRANULE, NEAR_NULL, PAGE, REACH, Standing};

const MOST_NAMED: usize = 8;

pub struct Blame {
    pub phrases: Vec<String>,
    /// Those of the pointer that is blamed, if only one is.
    pub bytes: Option<Range<u32>>,
    /// How well the launch explains the fault. 0 is not at all.
    pub weight: u8,
}

/// Marks the pointers that it blames.
pub fn blame(dispatch: &Dispatch, pointers: &mut [Pointer], address: u64) -> Blame {
    let buffers = buffers(pointers, address);
    let nearest = buffers.first().map_or(u64::MAX, |it| it.distance);
    let mut phrases = Vec::new();
    let mut blamed = flawed(pointers, address, nearest);
    for &at in &blamed {
        if let Pointer { standing: standing @ Some(Standing::Stray), address: Some(own), .. } =
            &mut pointers[at]
        {
            *standing = Some(Standing::dead(dispatch, *own, 1));
        }
    }
    let (place, clock) = (Standing::dead(dispatch, address, PAGE), dispatch.memory.clock);
    let said = |pointer: &Pointer| said(pointer, clock);
    let is_null = |&at: &usize| pointers[at].standing == Some(Standing::Null);
    let unseen: Vec<_> = (0..pointers.len()).filter(|&at| pointers[at].address.is_none()).collect();
    // An optional buffer's null is within reach of any pointer that was cut to 32 bits.
    if matches!(place, Standing::Truncated(..)) && blamed.iter().all(is_null) {
        blamed.clear();
    }
    let follows_null = !blamed.is_empty() && blamed.iter().all(is_null);
    if !blamed.is_empty() {
        phrases.extend(follows_null.then(|| null_followed(address)));
        phrases.extend(blamed.iter().map(|&at| said(&pointers[at])));
    } else if nearest > GRANULE || is_telling(&place) {
        phrases.extend(of_place(&place, address, !unseen.is_empty(), clock));
        // A pointer that is in no allocation at all is likelier than an overrun of megabytes.
        if let [only] = unseen[..]
            && pointers[only].standing.is_some()
        {
            let is_null = address < REACH && matches!(place, Standing::Null | Standing::Stray);
            pointers[only].standing = Some(if is_null { Standing::Null } else { place.clone() });
            phrases.retain(|_| is_null);
            phrases.push(said(&pointers[only]));
            blamed.push(only);
        }
    }
    if blamed.is_empty() || follows_null {
        let may_hold = blamed.is_empty() && nearest > PAGE || is_telling(&place) || follows_null;
        phrases.extend(
            unseen.iter().filter(|_| may_hold).take(MOST_NAMED).map(|&at| said(&pointers[at])),
        );
    }
    blamed.iter().for_each(|&at| pointers[at].fault = Some(address));

    let weight = match blamed.first() {
        Some(_) if !follows_null => 4,
        _ if nearest <= PAGE => 3,
        Some(&at) if pointers[at].evidence.is_declared() => 2,
        _ => u8::from(!blamed.is_empty() || !buffers.is_empty()),
    };
    let is_explained = !blamed.is_empty() || is_telling(&place);
    let named = buffers
        .iter()
        .enumerate()
        .filter(|(rank, it)| it.distance <= PAGE || *rank == 0 && !is_explained);
    let named: Vec<_> = named.take(MOST_NAMED).collect();
    phrases.extend(
        named.iter().map(|(rank, it)| it.phrase(*rank, &pointers[it.pointer].name, address)),
    );
    if named.is_empty() && (blamed.is_empty() || follows_null) {
        phrases.push(
            if phrases.is_empty() {
                "no argument explains that address"
            } else {
                "no buffer argument is near"
            }
            .into(),
        );
    }
    if let ([], [(_, buffer)], true) = (&blamed[..], &named[..], phrases.len() == 1) {
        blamed = vec![buffer.pointer];
    }
    Blame {
        weight,
        phrases,
        bytes: <[_; 1]>::try_from(blamed).ok().map(|[only]| pointers[only].bytes.clone()),
    }
}

fn said(pointer: &Pointer, clock: Clock) -> String {
    let name = &pointer.name;
    match &pointer.standing {
        Some(Standing::Null) if !pointer.evidence.is_declared() => {
            format!("{name} is 0, which may be that pointer")
        }
        Some(standing) => format!("{name} {}", standing.predicate(clock)),
        None => format!("{name} may hold the pointer, in bytes that were not seen"),
    }
}

/// Whether the address tells its own story, whichever pointer led there.
fn is_telling(place: &Standing) -> bool {
    matches!(
        place,
        Standing::Null
            | Standing::Freed(_)
            | Standing::Truncated(..)
            | Standing::Host { is_sure: true }
    )
}

fn null_followed(address: u64) -> String {
    match address {
        0 => "a null pointer was followed".into(),
        _ => format!("a null pointer was followed, at an offset of about {address}"),
    }
}

fn of_place(place: &Standing, address: u64, has_unseen: bool, clock: Clock) -> Option<String> {
    Some(match place {
        Standing::Freed(it) => {
            format!("the fault is in memory that was freed {}", clock.when(it.freed?))
        }
        Standing::Truncated(whole, it) => {
            format!(
                "the address is the low half of {whole:#x}, which was allocated {}",
                clock.when(it.made)
            )
        }
        Standing::Host { is_sure: true } => "the fault is in the process's own memory".into(),
        Standing::Host { .. } if has_unseen => {
            "the fault may be in the process's own memory".into()
        }
        _ if address < GRANULE => null_followed(address),
        _ if address < REACH => {
            "the address is a null pointer plus a large offset, or a pointer cut to 32 bits".into()
        }
        _ => return None,
    })
}

/// The pointers that are in no allocation and nearest below the fault, if nearer than any buffer.
fn flawed(pointers: &[Pointer], address: u64, nearest_buffer: u64) -> Vec<usize> {
    /// The bits of an address that the driver reports.
    const ADDRESS: u64 = (1 << 48) - 1;
    let distance = |pointer: &Pointer| {
        let (at, standing) = (pointer.address?, pointer.standing.as_ref()?);
        let distance = match standing {
            Standing::Live(_) => return None,
            Standing::Freed(it) if it.range.contains(&address) => return Some(0),
            // An index can be a little below 0.
            _ => (address & ADDRESS).abs_diff(at & ADDRESS & !(PAGE - 1)),
        };
        let reach = match at {
            _ if pointer.evidence.is_declared() => REACH,
            // Small numbers are everywhere.
            1..NEAR_NULL => 0,
            _ => GRANULE,
        };
        (distance < reach && distance <= nearest_buffer).then_some(distance)
    };
    let ranked = |pointer: &Pointer| Some((distance(pointer)?, !pointer.evidence.is_declared()));
    let best = pointers.iter().filter_map(ranked).min();
    (0..pointers.len())
        .filter(|&at| best.is_some() && ranked(&pointers[at]) == best)
        .take(MOST_NAMED)
        .collect()
}

struct Buffer {
    pointer: usize,
    range: Range<u64>,
    /// From its pages to the faulting page.
    distance: u64,
}

/// The buffers whose overrun could reach `address`, the nearest first.
fn buffers(pointers: &[Pointer], address: u64) -> Vec<Buffer> {
    /// An index in bytes, taken for one in doubles, goes so many times too far.
    const OVERRUN: u64 = 8;
    let buffer = |(pointer, it): (usize, &Pointer)| {
        let Some(Standing::Live(range)) = it.standing.clone() else { return None };
        // Of two buffers that touch the page, the one before it is nearer: most faults are overruns.
        let end = range.end.checked_next_multiple_of(PAGE).unwrap_or(u64::MAX);
        let distance = range.start.saturating_sub(address).max(address.saturating_sub(end));
        let reach = match address < range.start {
            true => GRANULE,
            false => (range.end - range.start).saturating_mul(OVERRUN).clamp(GRANULE, REACH),
        };
        (distance <= reach).then_some(Buffer { pointer, range, distance })
    };
    let mut buffers: Vec<_> = pointers.iter().enumerate().filter_map(buffer).collect();
    // Arguments that share an allocation, as under PyTorch, go by their own addresses.
    buffers.sort_by_key(|it| {
        (it.distance, pointers[it.pointer].address.map(|at| at.abs_diff(address)))
    });
    buffers
}

impl Buffer {
    fn phrase(&self, rank: usize, name: &str, address: u64) -> String {
        let Range { start, end } = self.range;
        let place = match (address < start, self.distance) {
            (true, ..=PAGE) => "just before its start".into(),
            (true, gap) => format!("about {gap} bytes before its start"),
            (false, 0) if address < end => "inside it".into(),
            (false, 0) => "just past its end".into(),
            (false, _) => format!("about {} bytes past its end", address - end),
        };
        let lead = if rank == 0 { "the nearest buffer is" } else { "as near is" };
        format!("{lead} {name}, {} bytes at {start:#x}: the fault is {place}", end - start)
    }
}
