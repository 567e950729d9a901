//! The compressed bytes that a decoder is about to take.

use alloc::vec::Vec;

use super::Codec;
use crate::model::Cause;

/// Fills some of a buffer from an offset of the stream, and gives 0 at its end. One decoder asks
/// for each byte once, in order.
pub(crate) type Fetch<'a> = &'a mut dyn FnMut(u64, &mut [u8]) -> Result<usize, Cause>;

/// Reads start small, since an archive may have a million tiny members.
const READ_SIZES: core::ops::Range<u64> = 4 << 10..256 << 10;

#[derive(Default)]
pub(super) struct Feed {
    buffer: Vec<u8>,
    /// The part of `buffer` that is not consumed yet.
    unread: core::ops::Range<usize>,
    consumed: u64,
    has_ended: bool,
}

impl Feed {
    /// The next bytes: at least `wanted`, unless the stream ends sooner.
    pub fn peek(&mut self, fetch: Fetch, wanted: usize) -> Result<&[u8], Cause> {
        while self.unread.len() < wanted && !self.has_ended {
            if self.unread.end == self.buffer.len() {
                self.buffer.copy_within(self.unread.clone(), 0);
                self.unread = 0..self.unread.len();
                let room = self.fetched().clamp(READ_SIZES.start, READ_SIZES.end);
                self.buffer.resize(self.unread.end + room as usize, 0);
            }
            let count = fetch(self.fetched(), &mut self.buffer[self.unread.end..])?;
            self.unread.end += count;
            self.has_ended = count == 0;
        }
        Ok(&self.buffer[self.unread.clone()])
    }

    pub fn consume(&mut self, count: usize) {
        self.unread.start += count;
        self.consumed += count as u64;
    }

    pub fn fetched(&self) -> u64 {
        self.consumed + self.unread.len() as u64
    }

    /// At the same place, with nothing fetched ahead.
    pub fn emptied(&self) -> Self {
        Self { consumed: self.consumed, ..Self::default() }
    }

    /// Consumes the next `N` bytes of a stream of `codec`.
    pub fn take<const N: usize>(&mut self, fetch: Fetch, codec: Codec) -> Result<[u8; N], Cause> {
        let bytes = self.peek(fetch, N)?.first_chunk().copied();
        let bytes = bytes.ok_or_else(|| codec.cut_off(self.fetched()))?;
        self.consume(N);
        Ok(bytes)
    }

    pub fn skip(&mut self, fetch: Fetch, mut count: usize, codec: Codec) -> Result<(), Cause> {
        while count > 0 {
            let step = self.peek(fetch, 1)?.len().min(count);
            if step == 0 {
                return Err(codec.cut_off(self.fetched()));
            }
            self.consume(step);
            count -= step;
        }
        Ok(())
    }

    /// Steps over the zeros that tapes and images pad with, and says whether another stream of
    /// `codec` follows.
    pub fn has_another(&mut self, fetch: Fetch, codec: Codec) -> Result<bool, Cause> {
        loop {
            let next = self.peek(fetch, Codec::HEAD_SIZE)?;
            match next.iter().take_while(|&&byte| byte == 0).count() {
                0 if next.is_empty() => return Ok(false),
                0 if Codec::of(next) == Some(codec) => return Ok(true),
                0 => return Err(codec.has_stray_end()),
                zeros => self.consume(zeros),
            }
        }
    }
}
