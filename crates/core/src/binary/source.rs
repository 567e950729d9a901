//! Ranged reads. Libraries reach gigabytes, so no reader asks for a whole file.

use alloc::{borrow::Cow, vec::Vec};
use core::ops::{ControlFlow, Range};

use crate::model::{Cause, Problem};

/// Looks at a source, and gives its second argument the parts of one bundle after another, until
/// that breaks. See [`Source::expect`].
pub type Guess<'a> = dyn Fn(&dyn Source, &mut Parts) + 'a;
pub(crate) type Parts<'a> = dyn FnMut(Vec<Range<u64>>) -> ControlFlow<()> + 'a;

/// Says whether the chunk after so many bytes of a search has a match.
pub type ChunkTest<'a> = dyn Fn(&dyn Source, u64) -> bool + Sync + 'a;

/// Bytes that can be read by range: a file natively, a `File` in a browser.
pub trait Source {
    /// How many bytes there are.
    fn size(&self) -> u64;

    /// Exactly `len` bytes from `offset`. Callers stay within [`size`](Self::size).
    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause>;

    /// For a source to which one read of many parts is cheaper: `parts` guesses, from a look at
    /// it, which are read next. They come in order, a bundle at a time, until it has enough.
    fn expect(&self, _parts: &Guess) {}

    /// For a source that can try chunks on several threads: how many of `size` bytes lie in the
    /// whole chunks before the first that `has_match`. It may stop sooner, and the caller goes on.
    fn bytes_before_match(&self, _size: u64, _chunk: u64, _has_match: &ChunkTest) -> u64 {
        0
    }
}

impl Source for [u8] {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        let range = usize::try_from(offset).ok().and_then(|offset| self.get(offset..)?.get(..len));
        range.map(Cow::Borrowed).ok_or_else(|| Cause::Io("read past the end".into()))
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self[..].size()
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        self[..].read(offset, len)
    }
}

impl<S: Source + ?Sized> Source for &S {
    fn size(&self) -> u64 {
        (**self).size()
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        (**self).read(offset, len)
    }

    fn expect(&self, parts: &Guess) {
        (**self).expect(parts);
    }

    fn bytes_before_match(&self, size: u64, chunk: u64, has_match: &ChunkTest) -> u64 {
        (**self).bytes_before_match(size, chunk, has_match)
    }
}

/// A range of a source, read by offsets from its own start. Problems give offsets in the source.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    pub source: &'a dyn Source,
    pub start: u64,
    pub size: u64,
}

impl<'a> Window<'a> {
    pub fn whole(source: &'a dyn Source) -> Self {
        Self { source, start: 0, size: source.size() }
    }

    /// A part of this window, called `what` if it does not fit.
    pub fn part(self, offset: u64, size: u64, what: &str) -> Result<Self, Problem> {
        let has = self.size.saturating_sub(offset);
        let start = self.start + offset.min(self.size);
        if size > has {
            return Err(Cause::CutOff { what: what.into(), needs: size, has }.at(start));
        }
        Ok(Self { start, size, ..self })
    }

    /// Everything from `offset` on.
    pub fn skip(self, offset: u64) -> Self {
        let offset = offset.min(self.size);
        Self { start: self.start + offset, size: self.size - offset, ..self }
    }

    /// The first `size` bytes, or as many as there are.
    pub fn take(self, size: u64) -> Self {
        Self { size: size.min(self.size), ..self }
    }

    pub fn bytes(self) -> Result<Cow<'a, [u8]>, Problem> {
        let len = usize::try_from(self.size).map_err(|_| Cause::OutOfMemory);
        len.and_then(|len| self.source.read(self.start, len)).map_err(|cause| self.problem(cause))
    }

    pub fn read(self, offset: u64, size: u64, what: &str) -> Result<Cow<'a, [u8]>, Problem> {
        self.part(offset, size, what)?.bytes()
    }

    /// What `parse` makes of the `size` bytes at each offset. One read serves those that lie close.
    pub fn read_each<T: Clone>(
        self,
        offsets: &[Option<u64>],
        size: u64,
        parse: impl Fn(&[u8]) -> T,
    ) -> Vec<Option<T>> {
        const CLOSE: u64 = 64 << 10;
        let mut order: Vec<_> =
            offsets.iter().enumerate().filter_map(|(index, at)| Some(((*at)?, index))).collect();
        order.sort_unstable();
        let mut found = alloc::vec![None; offsets.len()];
        for near in order.chunk_by(|a, b| a.0 / CLOSE == b.0 / CLOSE) {
            let (first, last) = (near[0].0, near[near.len() - 1].0);
            let Ok(bytes) = self.skip(first).take(last - first + size).bytes() else { continue };
            for &(offset, index) in near {
                let rest = bytes.get((offset - first) as usize..);
                found[index] = rest.and_then(|rest| rest.get(..size as usize)).map(&parse);
            }
        }
        found
    }

    pub fn problem(self, cause: Cause) -> Problem {
        cause.at(self.start)
    }
}

/// A window's source, with the first bytes of that window at hand for many small reads.
pub(crate) struct CachedStart<'a> {
    window: Window<'a>,
    bytes: Cow<'a, [u8]>,
}

impl<'a> CachedStart<'a> {
    pub fn read(window: Window<'a>, size: u64) -> Result<Self, Problem> {
        Ok(Self { window, bytes: window.take(size).bytes()? })
    }
}

impl Source for CachedStart<'_> {
    fn size(&self) -> u64 {
        self.window.source.size()
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        let within = offset.checked_sub(self.window.start);
        let held = within.and_then(|within| self.bytes[..].read(within, len).ok());
        held.map_or_else(|| self.window.source.read(offset, len), Ok)
    }
}
