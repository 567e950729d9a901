//! Expanded bytes in numbered blocks, which a stream's cache and the units found in it share.

use alloc::{borrow::Cow, collections::VecDeque, sync::Arc, vec::Vec};
use core::ops::Range;

use hashbrown::HashMap;

use crate::binary::Source;
use crate::model::Cause;

pub(super) const BLOCK_SIZE: u64 = 64 << 10;
/// How many of the latest blocks are kept.
const RECENT: usize = 512;
/// A decoder that goes so many blocks for one read has leapt over a large file.
const LEAP: u64 = RECENT as u64 / 2;
/// How many blocks at each end of a leap are kept for good. A file's header and its section table
/// lie there, and reading them would take another pass.
const EDGE: u64 = 3;
const MOST_EDGES: usize = 1024;

/// Only a stream's last one is short.
pub(super) type Block = Arc<Vec<u8>>;

#[derive(Default)]
pub(super) struct Cache {
    recent: HashMap<u64, Block>,
    /// The numbers of `recent`, the oldest first.
    order: VecDeque<u64>,
    edges: HashMap<u64, Block>,
}

impl Cache {
    pub fn get(&self, number: u64) -> Option<Block> {
        self.recent.get(&number).or_else(|| self.edges.get(&number)).cloned()
    }

    /// For a block of a decoder that set out from the block `start`.
    pub fn add(&mut self, number: u64, block: Block, start: u64) {
        if self.recent.insert(number, block).is_none() {
            self.order.push_back(number);
        }
        if self.order.len() > RECENT
            && let Some(oldest) = self.order.pop_front()
        {
            self.recent.remove(&oldest);
        }
        if number == start + LEAP {
            self.keep(start.saturating_sub(1)..start + EDGE - 1);
        }
    }

    /// Hears that a decoder has stopped after the blocks `passed`.
    pub fn end_leap(&mut self, passed: Range<u64>) {
        if passed.end - passed.start > LEAP {
            self.keep(passed.end - EDGE..passed.end);
        }
    }

    fn keep(&mut self, numbers: Range<u64>) {
        if self.edges.len() < MOST_EDGES {
            self.edges.extend(numbers.filter_map(|it| Some((it, self.recent.get(&it)?.clone()))));
        }
    }
}

/// The blocks that hold one range of a stream. Offsets count from the stream's start.
pub(super) struct Excerpt {
    first: u64,
    blocks: Vec<Block>,
    end: u64,
}

impl Excerpt {
    pub fn new(
        range: Range<u64>,
        block: impl Fn(u64) -> Result<Block, Cause>,
    ) -> Result<Self, Cause> {
        let first = range.start / BLOCK_SIZE;
        let blocks =
            (first..range.end.div_ceil(BLOCK_SIZE)).map(block).collect::<Result<_, _>>()?;
        Ok(Self { first, blocks, end: range.end })
    }

    fn block(&self, number: u64) -> Result<&Block, Cause> {
        let block = number.checked_sub(self.first).and_then(|it| self.blocks.get(it as usize));
        block.ok_or_else(|| Cause::Io("read outside the code object".into()))
    }
}

impl Source for Excerpt {
    fn size(&self) -> u64 {
        self.end
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        let in_one_block = (self.block(offset / BLOCK_SIZE).ok())
            .and_then(|block| block.get((offset % BLOCK_SIZE) as usize..)?.get(..len));
        match in_one_block {
            Some(bytes) => Ok(Cow::Borrowed(bytes)),
            None => join(offset, len, |number| self.block(number).cloned()).map(Cow::Owned),
        }
    }
}

/// Copies a range out of the blocks that it lies in.
pub(super) fn join(
    offset: u64,
    len: usize,
    block: impl Fn(u64) -> Result<Block, Cause>,
) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len).map_err(|_| Cause::OutOfMemory)?;
    while bytes.len() < len {
        let position = offset + bytes.len() as u64;
        let block = block(position / BLOCK_SIZE)?;
        let rest = block.get((position % BLOCK_SIZE) as usize..).unwrap_or_default();
        if rest.is_empty() {
            let has = bytes.len() as u64;
            return Err(Cause::CutOff { what: "the archive".into(), needs: len as u64, has });
        }
        bytes.extend_from_slice(&rest[..rest.len().min(len - bytes.len())]);
    }
    Ok(bytes)
}
