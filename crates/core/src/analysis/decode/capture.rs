//! The bytes of a segment that somebody saw.

use alloc::vec::Vec;
use core::ops::Range;

use crate::model::limits;

/// Bytes by their offset in the segment. Not all need be known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Capture {
    /// The last one is known, and an unknown one is 0.
    bytes: Vec<u8>,
    known: Vec<bool>,
    /// Where the dump says that offset 0 lies, if that is not 0.
    pub address: Option<u64>,
    /// Whether it holds only the caller's arguments, as a log does, so that no more is expected.
    pub is_arguments_only: bool,
}

impl Capture {
    /// With no byte captured.
    pub fn new() -> Self {
        Self::default()
    }

    /// Bytes past the largest segment are dropped.
    pub fn put(&mut self, offset: u32, bytes: &[u8]) {
        let start = offset as usize;
        let end = start.saturating_add(bytes.len()).min(limits::SEGMENT_SIZE.max as usize);
        if start >= end {
            return;
        }
        let size = end.max(self.bytes.len());
        self.bytes.resize(size, 0);
        self.known.resize(size, false);
        self.bytes[start..end].copy_from_slice(&bytes[..end - start]);
        self.known[start..end].fill(true);
    }

    /// The bytes, if all are known.
    pub fn get(&self, bytes: Range<u32>) -> Option<&[u8]> {
        let size = bytes.len();
        Some(self.leading(bytes)).filter(|known| known.len() == size)
    }

    /// The bytes up to the first that is unknown.
    pub fn leading(&self, bytes: Range<u32>) -> &[u8] {
        let end = bytes.end.min(self.end()) as usize;
        let start = end.min(bytes.start as usize);
        let count = self.known[start..end].iter().take_while(|&&known| known).count();
        &self.bytes[start..start + count]
    }

    /// The offset after the last known byte.
    pub fn end(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// Each run of known bytes, with its offset.
    pub fn runs(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let mut end = 0;
        self.known.chunk_by(|a, b| a == b).filter_map(move |run| {
            let start = end;
            end += run.len();
            run[0].then(|| (start as u32, &self.bytes[start..end]))
        })
    }
}
