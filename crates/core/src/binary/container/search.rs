//! Looks for magic numbers in the bytes between known containers.

use alloc::vec::Vec;
use core::ops::Range;
use core::task::Poll;

use memchr::memmem;

use super::{bundle, compressed, offload};
use crate::binary::elf;
use crate::binary::source::Window;
use crate::model::{Problem, le};

/// Enough of a container's start to tell it from a chance match.
pub(super) const HEAD_SIZE: u64 = 64;
/// Reads start small, since the next bundle usually follows at once, and grow over host code. The
/// largest stays in the processor's cache for all the formats.
const SMALLEST_CHUNK: u64 = 8 << 10;
const LARGEST_CHUNK: u64 = 256 << 10;
/// How many of the largest a source's threads may search in one step.
const CHUNKS_AT_ONCE: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Format {
    Elf,
    Bundle,
    Compressed,
    Offload,
}

impl Format {
    const ALL: [Self; 4] = [Self::Elf, Self::Bundle, Self::Compressed, Self::Offload];

    fn magic(self) -> &'static [u8] {
        match self {
            Self::Elf => elf::MAGIC,
            Self::Bundle => bundle::MAGIC,
            Self::Compressed => compressed::MAGIC,
            Self::Offload => offload::MAGIC,
        }
    }

    /// The format that `head` claims to be, where a container is expected and may be damaged.
    pub fn of(head: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|format| {
            head.starts_with(format.magic()) && (*format != Self::Elf || elf::is_amdgpu(head))
        })
    }

    fn is_plausible(self, head: &[u8]) -> bool {
        match self {
            // `e_ehsize` tells an object from the header's first bytes as a constant in a loader.
            Self::Elf => elf::is_amdgpu(head) && le(head, 52, 2) == elf::HEADER_SIZE,
            Self::Bundle => bundle::is_plausible(head),
            Self::Compressed => compressed::is_plausible(head),
            Self::Offload => offload::is_plausible(head),
        }
    }
}

pub(super) struct Search {
    /// Whether a magic number counts even if what follows it makes no sense.
    takes_damaged: bool,
    searched_to: u64,
    chunk_size: u64,
    /// Matches in the last chunk, the nearest last.
    matches: Vec<(u64, Format)>,
}

impl Search {
    pub fn new(takes_damaged: bool) -> Self {
        Self { takes_damaged, searched_to: 0, chunk_size: SMALLEST_CHUNK, matches: Vec::new() }
    }

    /// The first container that starts in `range` of `file`. Ranges only move forward. It is
    /// pending after each step of the largest size, since host code reaches gigabytes.
    pub fn next(
        &mut self,
        file: Window,
        range: Range<u64>,
    ) -> Result<Poll<Option<(u64, Format)>>, Problem> {
        if range.start > self.searched_to {
            (self.searched_to, self.chunk_size) = (range.start, SMALLEST_CHUNK);
        }
        let mut has_searched_far = false;
        loop {
            while let Some(found) = self.matches.pop() {
                if found.0 >= range.start {
                    return Ok(Poll::Ready(Some(found)));
                }
            }
            if self.searched_to >= range.end {
                return Ok(Poll::Ready(None));
            }
            if has_searched_far {
                return Ok(Poll::Pending);
            }
            if self.chunk_size == LARGEST_CHUNK {
                self.pass_barren_chunks(file, range.end);
            }
            let size = self.chunk_size.min(range.end - self.searched_to);
            has_searched_far = size == LARGEST_CHUNK;
            self.matches = self.matches_in(file, self.searched_to, size)?;
            self.searched_to += size;
            self.chunk_size = (2 * self.chunk_size).min(LARGEST_CHUNK);
        }
    }

    fn pass_barren_chunks(&mut self, file: Window, end: u64) {
        let most = (end - self.searched_to).min(CHUNKS_AT_ONCE * LARGEST_CHUNK);
        let Window { start, size, .. } = file;
        let barren = file.source.bytes_before_match(most, LARGEST_CHUNK, &|source, passed| {
            let at = self.searched_to + passed;
            let found = self.matches_in(Window { source, start, size }, at, LARGEST_CHUNK);
            !found.is_ok_and(|found| found.is_empty())
        });
        self.searched_to += barren;
    }

    /// Those that start in the `size` bytes from `start`, the nearest last.
    fn matches_in(
        &self,
        file: Window,
        start: u64,
        size: u64,
    ) -> Result<Vec<(u64, Format)>, Problem> {
        let chunk = file.skip(start).take(size + HEAD_SIZE).bytes()?;
        let mut matches = Vec::new();
        for format in Format::ALL {
            let starts =
                memmem::find_iter(&chunk, format.magic()).take_while(|&at| (at as u64) < size);
            let counts = |&at: &usize| {
                let head = &chunk[at..];
                format.is_plausible(head)
                    || self.takes_damaged && Format::of(head).is_some() && !is_text(head, format)
            };
            matches.extend(starts.filter(counts).map(|at| (start + at as u64, format)));
        }
        matches.sort_unstable_by(|a, b| b.cmp(a));
        Ok(matches)
    }
}

/// Whether the magic is only the start of a longer name.
fn is_text(head: &[u8], format: Format) -> bool {
    head[format.magic().len()..].get(..2).is_some_and(|next| next.iter().all(u8::is_ascii_graphic))
}

/// The offset of the first byte of `window` that is not zero.
pub(super) fn first_non_zero(window: Window) -> Result<Option<u64>, Problem> {
    for start in (0..window.size).step_by(LARGEST_CHUNK as usize) {
        let chunk = window.skip(start).take(LARGEST_CHUNK).bytes()?;
        if let Some(index) = chunk.iter().position(|&byte| byte != 0) {
            return Ok(Some(start + index as u64));
        }
    }
    Ok(None)
}
