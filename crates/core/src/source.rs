//! Ranged reads. Libraries reach gigabytes, so no reader asks for a whole file.

use alloc::{borrow::Cow, string::String, vec::Vec};

use crate::{Cause, Problem};

/// Bytes that can be read by range: a file natively, a `File` in a browser.
pub trait Source {
    fn size(&self) -> u64;

    /// Exactly `len` bytes from `offset`. Callers stay within [`size`](Self::size).
    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String>;
}

fn read_slice(bytes: &[u8], offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String> {
    let range = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)?.get(..len));
    range.map(Cow::Borrowed).ok_or_else(|| "read past the end".into())
}

impl Source for &[u8] {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String> {
        read_slice(self, offset, len)
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String> {
        read_slice(self, offset, len)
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
        let len = usize::try_from(self.size).map_err(|_| "too large for this platform".into());
        len.and_then(|len| self.source.read(self.start, len))
            .map_err(|error| self.problem(Cause::Io(error)))
    }

    pub fn read(self, offset: u64, size: u64, what: &str) -> Result<Cow<'a, [u8]>, Problem> {
        self.part(offset, size, what)?.bytes()
    }

    pub fn problem(self, cause: Cause) -> Problem {
        cause.at(self.start)
    }
}

/// The little-endian number of `size` bytes (at most 8) at `offset`. Missing bytes count as 0.
pub(crate) fn le(bytes: &[u8], offset: usize, size: usize) -> u64 {
    let field = bytes.iter().skip(offset).take(size);
    field.enumerate().map(|(index, &byte)| u64::from(byte) << (8 * index)).sum()
}
