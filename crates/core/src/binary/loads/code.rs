//! A kernel's instructions, read from the file only as far as they are asked for.

use alloc::borrow::Cow;

use super::decode::{Effect, Encoding, InertRun, Instruction, Watched, may_end};
use crate::binary::source::Window;
use crate::model::limits;

const FIRST_READ: u64 = 4 << 10;
/// So that one read of the file serves the next kernels too.
const READ_AHEAD: u64 = 64 << 10;
/// Reading so many bytes counts as one step.
const BYTES_PER_STEP: u64 = 256;
const LONGEST_READ: usize = 12;

/// The code of one kernel at a time.
pub(super) struct Code<'a> {
    encoding: Encoding,
    object: Window<'a>,
    /// The bytes of the source that were read last, and where they start.
    block: Cow<'a, [u8]>,
    block_start: u64,
    /// From the kernel's entry to its end, or to that of the code around it.
    window: Window<'a>,
    /// How much of `window` has been asked for. The block has all of that.
    read: usize,
    pub steps_left: u64,
}

impl<'a> Code<'a> {
    pub fn new(encoding: Encoding, object: Window<'a>) -> Self {
        let window = object.take(0);
        Self {
            encoding,
            object,
            block: Cow::default(),
            block_start: 0,
            window,
            read: 0,
            steps_left: 0,
        }
    }

    pub fn start(&mut self, window: Window<'a>, steps: u64) {
        self.window = window.take(limits::FOLLOWED_CODE.max);
        self.read = 0;
        self.steps_left = steps;
    }

    pub fn spend(&mut self, steps: u64) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    /// `None` outside the kernel, and once the steps are spent.
    pub fn instruction(&mut self, address: u32) -> Option<Instruction> {
        self.spend(1);
        let at = u64::from(address);
        if self.is_spent() || at >= self.window.size || !at.is_multiple_of(4) {
            return None;
        }
        if (at + LONGEST_READ as u64).min(self.window.size) > self.read as u64 {
            self.read_to(FIRST_READ.max(4 * at))?;
        }
        let rest = &self.bytes()[address as usize..];
        let word = |at: usize| {
            rest.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |it| u32::from_le_bytes(*it))
        };
        let instruction = self.encoding.decode([word(0), word(4), word(8)]);
        (at + u64::from(instruction.size) <= self.window.size).then_some(instruction)
    }

    /// Whether the program ends at `address`. It takes a step, as decoding that does.
    #[inline]
    pub fn is_end(&mut self, address: u32) -> bool {
        let rest =
            self.bytes().get(address as usize..).and_then(<[u8]>::first_chunk::<LONGEST_READ>);
        if let Some(&[a, b, c, d, ..]) = rest
            && !may_end(u32::from_le_bytes([a, b, c, d]))
        {
            self.spend(1);
            return false;
        }
        self.instruction(address).is_some_and(|it| matches!(it.effect, Effect::End))
    }

    /// The address of the next instruction that may matter, or the first from `end` on. If that was
    /// decoded on the way, it comes too.
    #[inline]
    pub fn skip_inert(
        &mut self,
        address: u32,
        end: u32,
        watched: Watched,
    ) -> (u32, Option<Instruction>) {
        // Each takes a step, and at least four bytes.
        let affordable = u64::from(address) + 4 * self.steps_left.saturating_sub(1);
        let end = u64::from(end).min(affordable) as usize;
        let bytes = self.bytes();
        let bytes = &bytes[..bytes.len().min(end.saturating_add(LONGEST_READ - 1))];
        let Some(rest) = bytes.get(address as usize..).filter(|_| address.is_multiple_of(4)) else {
            return (address, None);
        };
        let InertRun { size, count, next } = self.encoding.inert_run(rest, watched);
        self.spend(count + u64::from(next.is_some()));
        (address + size, next)
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        let start = self.window.start.wrapping_sub(self.block_start) as usize;
        self.block.get(start..).and_then(|rest| rest.get(..self.read)).unwrap_or_default()
    }

    #[cold]
    fn read_to(&mut self, size: u64) -> Option<()> {
        let Window { start, size, .. } = self.window.take(size);
        if start < self.block_start || start + size > self.block_start + self.block.len() as u64 {
            let ahead = self.object.skip(start - self.object.start).take(size.max(READ_AHEAD));
            self.block = ahead.bytes().ok()?;
            self.block_start = start;
        }
        self.read = size as usize;
        self.spend(size / BYTES_PER_STEP);
        Some(())
    }
}
