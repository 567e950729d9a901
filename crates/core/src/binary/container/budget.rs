//! Keeps the work on a file in proportion to its size, however its parts point at each other.

use alloc::borrow::Cow;
use core::cell::Cell;

use crate::binary::{ChunkTest, Guess, Source};
use crate::model::Cause;
use crate::model::limits::{self, Limit};

/// Bytes that may still be expanded from a whole input. What does not fit is refused, and takes
/// nothing from the rest.
pub(crate) struct Expansion {
    /// `None` inside a compressed bundle.
    left: Option<u64>,
}

impl Default for Expansion {
    fn default() -> Self {
        Self { left: Some(limits::FREE_EXPANSION.max) }
    }
}

impl Expansion {
    pub(super) fn none() -> Self {
        Self { left: None }
    }

    /// Adds what a further file of the input allows.
    pub fn add_file(&mut self, size: u64) {
        self.left = self.left.map(|left| left.saturating_add(limits::EXPANSION.of(size)));
    }

    pub(super) fn spend(&mut self, bytes: u64) -> Result<(), Cause> {
        let left = self.left.ok_or_else(holds_another)?;
        self.left = Some(left.checked_sub(bytes).ok_or_else(|| limits::EXPANSION.exceeded())?);
        Ok(())
    }

    /// The most for a stream that states no size. It is refused only after it has taken that much,
    /// so it gets no more than it would as a file on its own.
    pub(super) fn share_of(&self, packed_size: u64) -> Result<u64, Cause> {
        let alone = limits::EXPANSION.of(packed_size).saturating_add(limits::FREE_EXPANSION.max);
        Ok(self.left.ok_or_else(holds_another)?.min(alone))
    }
}

pub(super) fn holds_another() -> Cause {
    Cause::malformed("a compressed bundle holds another")
}

/// A source that stops giving bytes once too many have been read.
pub(super) struct Metered<'a> {
    source: &'a dyn Source,
    left: Cell<u64>,
}

impl<'a> Metered<'a> {
    pub const LIMIT: Limit = limits::SEARCH;
    /// What a unit counts as, for the memory and the message that it takes.
    pub const UNIT: u64 = 4 << 10;
    /// What a read counts as, besides its bytes.
    const READ: u64 = 64;

    /// What the search of a whole file may take.
    pub fn allowance(file_size: u64) -> u64 {
        Self::LIMIT.of(file_size).saturating_add(16 * Self::UNIT)
    }

    pub fn new(source: &'a dyn Source, left: u64) -> Self {
        Self { source, left: left.into() }
    }

    pub fn left(&self) -> u64 {
        self.left.get()
    }

    pub fn spend(&self, bytes: u64) {
        self.left.set(self.left.get().saturating_sub(bytes));
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}

impl Source for Metered<'_> {
    fn size(&self) -> u64 {
        self.source.size()
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        self.spend(len as u64 + Self::READ);
        if self.is_spent() { Err(Self::LIMIT.exceeded()) } else { self.source.read(offset, len) }
    }

    // Not counted: a source takes a bounded amount for each bundle, which counts as a unit.
    fn expect(&self, parts: &Guess) {
        self.source.expect(parts);
    }

    fn bytes_before_match(&self, size: u64, chunk: u64, has_match: &ChunkTest) -> u64 {
        let passed = self.source.bytes_before_match(size.min(self.left()), chunk, has_match);
        self.spend(passed);
        passed
    }
}
