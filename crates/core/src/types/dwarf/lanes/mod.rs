//! Walks every entry of a unit, at several places at once.
//!
//! Clang's DWARF has no links from one function to the next. Each entry's start follows from the
//! last, so a single walk mostly waits for its own loads. Here the unit is cut into pieces that are
//! walked side by side. A walk that starts inside an entry soon falls into step, and it counts only
//! from a place that the true walk reaches too. So the result is that of a single walk.

#[cfg(test)]
mod tests;

use alloc::vec::Vec;

use super::functions::{Finder, Form, Role};
use super::strides::HEAD;

const LANES: usize = 4;
const MOST_PIECES: usize = 64;
const SMALLEST_PIECE: usize = 1024;
/// In its first so many bytes, a piece starts again after each that it cannot read. Later it gives up.
const RUN_UP: usize = 512;
/// A piece takes no longer entry, so that each such try is short.
const LONGEST_ENTRY: usize = 64;

/// A walk over the entries that start before `stop`.
#[derive(Default)]
pub struct Walk {
    start: usize,
    stop: usize,
    at: usize,
    /// Beside that at the start.
    depth: i32,
    /// Where each function starts.
    pub functions: Vec<(usize, Form)>,
}

impl Walk {
    fn new(start: usize, stop: usize) -> Self {
        Self { start, stop, at: start, ..Self::default() }
    }

    /// Whether it came to its very end, with no list of children left open.
    pub fn is_sound(&self) -> bool {
        self.at == self.stop && self.depth <= 0
    }
}

impl Finder {
    /// Through a unit's `entries`, up to any damage.
    pub fn walk(&self, entries: &[u8]) -> Walk {
        let size = entries.len().div_ceil(MOST_PIECES).max(SMALLEST_PIECE);
        let piece = |start| Walk::new(start, entries.len().min(start + size));
        let mut pieces: Vec<_> = (0..entries.len()).step_by(size).map(piece).collect();
        self.walk_side_by_side(entries, &mut pieces, size);
        let mut whole = Walk::new(0, entries.len());
        let _damage = pieces.into_iter().try_for_each(|it| self.join(entries, &mut whole, it));
        whole.stop = entries.len();
        whole
    }

    /// Stops when there are too few pieces left for the lanes. Each has this `size`, or is the last.
    fn walk_side_by_side(&self, entries: &[u8], pieces: &mut [Walk], size: usize) {
        let Some((first, rest)) = pieces.split_first_chunk_mut::<LANES>() else { return };
        let (mut lanes, mut waiting) = (first.each_mut(), rest.iter_mut());
        loop {
            let stopped = self.hurry(entries, lanes.each_mut().map(|lane| &mut **lane));
            let lane = &mut lanes[stopped];
            let near = &entries[..entries.len().min(lane.at + LONGEST_ENTRY)];
            if lane.at < lane.stop && self.take_one(near, lane).is_some() {
                continue;
            }
            if lane.at < lane.stop && lane.stop - lane.at + RUN_UP > size {
                **lane = Walk::new(lane.at + 1, lane.stop);
            } else {
                let Some(next) = waiting.next() else { return };
                *lane = next;
            }
        }
    }

    /// Takes `whole` to the end of `piece`. `None` at damage.
    fn join(&self, entries: &[u8], whole: &mut Walk, piece: Walk) -> Option<()> {
        whole.stop = piece.stop;
        let mut again = Walk::new(piece.start, piece.at);
        while again.at < again.stop && again.at != whole.at {
            if whole.at < again.at {
                self.take_one(entries, whole)?;
            } else if self.take_one(entries, &mut again).is_none() {
                break;
            }
        }
        if again.at == whole.at {
            whole.functions.extend(&piece.functions[again.functions.len()..]);
            (whole.at, whole.depth) = (piece.at, whole.depth + piece.depth - again.depth);
        }
        loop {
            self.hurry(entries, [whole]);
            if whole.at >= whole.stop {
                return Some(());
            }
            self.take_one(entries, whole)?;
        }
    }

    /// Walks until a lane meets a function, an entry with no shortcut, or its stop. Says which.
    #[inline(never)]
    fn hurry<const N: usize>(&self, entries: &[u8], lanes: [&mut Walk; N]) -> usize {
        let Some(heads) = entries.len().checked_sub(HEAD) else { return 0 };
        let mut places = lanes.each_ref().map(|lane| (lane.at, lane.stop.min(heads), lane.depth));
        let stopped = 'walk: loop {
            for (lane, (at, stop, depth)) in places.iter_mut().enumerate() {
                let Some((size, descent)) =
                    (at < stop).then(|| self.shortcut(entries, *at)).flatten()
                else {
                    break 'walk lane;
                };
                *at += size;
                *depth += descent;
            }
        };
        for (lane, (at, _, depth)) in lanes.into_iter().zip(places) {
            (lane.at, lane.depth) = (at, depth);
        }
        stopped
    }

    /// Takes an entry of any kind. `None` if it cannot be read.
    fn take_one(&self, entries: &[u8], walk: &mut Walk) -> Option<()> {
        let (kind, end) = self.step(entries, walk.at)?;
        if let Role::Function(form) = kind.role {
            walk.functions.push((walk.at, form));
        }
        (walk.at, walk.depth) = (end, walk.depth + i32::from(kind.descent));
        Some(())
    }
}
