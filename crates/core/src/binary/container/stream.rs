//! Reads compressed bytes by range, without holding all that they expand to.
//!
//! A first pass measures and verifies the stream. A short one then lies in the cache. In a long
//! one, a read that misses the cache is served by the nearest decoder before it. A walk looks ahead
//! only for a table and then comes back, so a few decoders that each move forward keep its time linear.

use alloc::{borrow::Cow, sync::Arc, vec::Vec};
use core::cell::RefCell;
use core::ops::Range;

use super::blocks::{self, BLOCK_SIZE, Block, Cache, Excerpt};
use crate::binary::Source;
use crate::binary::codec::{Codec, Decoder};
use crate::binary::source::Window;
use crate::model::{Cause, limits};

/// One for each table that can be open at once: an archive's, a library's, its names', and a bundle's.
const MOST_CURSORS: usize = 4;
/// The fewest blocks between two saved decoders.
const FORK_DISTANCE: u64 = 64;
/// What a stream's size is taken for until its end is found.
const UNKNOWN_SIZE: u64 = 1 << 62;

/// Where a stream's compressed bytes lie in the source that holds them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Packing {
    pub codec: Codec,
    pub start: u64,
    pub size: u64,
}

impl Packing {
    pub fn of(codec: Codec, bytes: Window) -> Self {
        Self { codec, start: bytes.start, size: bytes.size }
    }
}

/// A decoder, and the number of the block that it gives next.
struct Cursor {
    decoder: Decoder,
    next: u64,
}

/// What the first pass has found.
#[derive(Clone, Default)]
pub(super) struct Measure {
    pub size: u64,
    pub crc: crc32fast::Hasher,
    /// Why the bytes end, once they have.
    pub end: Option<Result<(), Cause>>,
}

/// It borrows nothing, so each read is given the source that holds it.
pub(super) struct Stream {
    pub packing: Packing,
    /// The most that it may expand to.
    allowance: u64,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    measure: Measure,
    cache: Cache,
    /// The last one used is last.
    cursors: Vec<Cursor>,
    /// Copies of the first pass's decoder, in order.
    forks: Vec<Cursor>,
    /// Bytes that went into or came out of a decoder.
    work: u64,
}

impl Stream {
    pub fn new(packing: Packing, allowance: u64) -> Self {
        Self { packing, allowance, state: RefCell::default() }
    }

    pub fn within<'a>(&'a self, outer: &'a dyn Source) -> Expanded<'a> {
        Expanded { stream: self, outer }
    }
}

/// A stream's expanded bytes.
pub(super) struct Expanded<'a> {
    stream: &'a Stream,
    outer: &'a dyn Source,
}

impl Expanded<'_> {
    /// Takes the first pass to its end.
    pub fn measure(&self) -> Measure {
        let _past_the_end = self.block(UNKNOWN_SIZE / BLOCK_SIZE);
        self.stream.state.borrow().measure.clone()
    }

    /// The first block, if there is one.
    pub fn head(&self) -> Block {
        self.block(0).unwrap_or_default()
    }

    pub fn excerpt(&self, range: Range<u64>) -> Result<Excerpt, Cause> {
        limits::MEMBER_SIZE.check(range.end - range.start)?;
        Excerpt::new(range, |number| self.block(number))
    }

    fn block(&self, number: u64) -> Result<Block, Cause> {
        let state = &mut *self.stream.state.borrow_mut();
        if let Some(block) = state.cache.get(number) {
            return Ok(block);
        }
        if state.measure.end.is_some() && number * BLOCK_SIZE >= state.measure.size {
            return Ok(Block::default());
        }
        let mut cursor = state.cursor_before(number, self.stream.packing.codec);
        let start = cursor.next;
        loop {
            let block = self.advance(&mut cursor, state)?;
            state.cache.add(cursor.next - 1, block.clone(), start);
            let has_ended =
                state.measure.end.is_some() && cursor.next * BLOCK_SIZE >= state.measure.size;
            if has_ended || cursor.next > number {
                state.cache.end_leap(start..cursor.next);
                let block = if cursor.next > number { block } else { Block::default() };
                state.cursors.extend((!has_ended).then_some(cursor));
                return Ok(block);
            }
        }
    }

    fn advance(&self, cursor: &mut Cursor, state: &mut State) -> Result<Block, Cause> {
        let Stream { packing, allowance, .. } = self.stream;
        let position = cursor.next * BLOCK_SIZE;
        let is_first_pass = position == state.measure.size && state.measure.end.is_none();
        let wanted = if is_first_pass { BLOCK_SIZE } else { state.measure.size - position };
        if !is_first_pass && state.work > limits::PASSES.of(state.measure.size + packing.size) {
            return Err(limits::PASSES.exceeded());
        }
        let (block, end) = self.decode(cursor, wanted.min(BLOCK_SIZE), &mut state.work);
        if !is_first_pass {
            let changed = || Cause::Io("it changed while it was being read".into());
            return end.map_or(Ok(block), |end| Err(end.err().unwrap_or_else(changed)));
        }
        let measure = &mut state.measure;
        measure.size += block.len() as u64;
        measure.crc.update(&block);
        measure.end =
            if measure.size > *allowance { Some(Err(limits::EXPANSION.exceeded())) } else { end };
        // They lie further apart as the stream goes on, which keeps them few.
        let last_fork = state.forks.last().map_or(0, |fork| fork.next);
        if cursor.next - last_fork >= FORK_DISTANCE.max(last_fork / 256) {
            let fork = cursor.decoder.fork();
            state.forks.extend(fork.map(|decoder| Cursor { decoder, next: cursor.next }));
        }
        Ok(block)
    }

    /// The next `size` bytes, or fewer and the reason.
    fn decode(
        &self,
        cursor: &mut Cursor,
        size: u64,
        work: &mut u64,
    ) -> (Block, Option<Result<(), Cause>>) {
        let Packing { start, size: packed_size, .. } = self.stream.packing;
        let packed = Window { source: self.outer, start, size: packed_size };
        let mut fetch = |offset, buffer: &mut [u8]| {
            let bytes = packed.skip(offset).take(buffer.len() as u64).bytes();
            let bytes = bytes.map_err(|problem| problem.cause)?;
            buffer[..bytes.len()].copy_from_slice(&bytes);
            *work += bytes.len() as u64;
            Ok(bytes.len())
        };
        cursor.next += 1;
        let mut bytes = Vec::new();
        if bytes.try_reserve_exact(size as usize).is_err() {
            return (Block::default(), Some(Err(Cause::OutOfMemory)));
        }
        bytes.resize(size as usize, 0);
        let mut filled = 0;
        let mut end = None;
        while filled < bytes.len() && end.is_none() {
            match cursor.decoder.read(&mut fetch, &mut bytes[filled..]) {
                Ok(count @ 1..) => filled += count,
                outcome => end = Some(outcome.map(drop)),
            }
        }
        *work += filled as u64;
        bytes.truncate(filled);
        bytes.shrink_to_fit();
        (Arc::new(bytes), end)
    }
}

impl State {
    /// Takes out the decoder that has the shortest way to the block `number`.
    fn cursor_before(&mut self, number: u64, codec: Codec) -> Cursor {
        let fork = self.forks[..self.forks.partition_point(|it| it.next <= number)].last();
        let useful = fork.map_or(0, |fork| fork.next)..=number;
        let nearest = (self.cursors.iter().enumerate())
            .filter(|(_, cursor)| useful.contains(&cursor.next))
            .max_by_key(|(_, cursor)| cursor.next);
        if let Some((place, _)) = nearest {
            return self.cursors.remove(place);
        }
        if self.cursors.len() == MOST_CURSORS {
            self.cursors.remove(0);
        }
        fork.and_then(|fork| Some(Cursor { decoder: fork.decoder.fork()?, next: fork.next }))
            .unwrap_or_else(|| Cursor { decoder: Decoder::new(codec), next: 0 })
    }
}

impl Source for Expanded<'_> {
    fn size(&self) -> u64 {
        let measure = &self.stream.state.borrow().measure;
        if measure.end.is_some() { measure.size } else { UNKNOWN_SIZE }
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        blocks::join(offset, len, |number| self.block(number)).map(Cow::Owned)
    }
}
