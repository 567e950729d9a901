//! Keeps the work on a file in proportion to its size, however its parts point at each other.

use alloc::{borrow::Cow, string::String};
use core::cell::Cell;

use crate::limits::{self, Limit};
use crate::{Cause, Source};

/// Bytes that may still be expanded. What does not fit is refused, and takes nothing from the rest.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    /// `None` inside a compressed bundle.
    left: Option<u64>,
}

impl Expansion {
    pub const NONE: Self = Self { left: None };

    pub fn of_file(size: u64) -> Self {
        Self { left: Some(limits::EXPANSION.of(size).saturating_add(limits::FREE_EXPANSION.max)) }
    }

    pub fn spend(&mut self, bytes: u64) -> Result<(), Cause> {
        let left = self.left.ok_or_else(holds_another)?;
        self.left = Some(left.checked_sub(bytes).ok_or_else(|| limits::EXPANSION.exceeded())?);
        Ok(())
    }
}

pub(super) fn holds_another() -> Cause {
    Cause::malformed("a compressed bundle holds another")
}

/// A source that stops giving bytes once too many have been read.
pub(super) struct Metered<'a> {
    pub source: &'a dyn Source,
    left: Cell<u64>,
}

impl<'a> Metered<'a> {
    pub const LIMIT: Limit = limits::SEARCH;
    /// What a unit counts as, for the memory and the message that it takes.
    pub const UNIT: u64 = 4 << 10;
    /// What a read counts as, besides its bytes.
    const READ: u64 = 64;

    pub fn new(source: &'a dyn Source) -> Self {
        Self { source, left: Self::LIMIT.of(source.size()).saturating_add(16 * Self::UNIT).into() }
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

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String> {
        self.spend(len as u64 + Self::READ);
        if self.is_spent() { Err(String::new()) } else { self.source.read(offset, len) }
    }
}
