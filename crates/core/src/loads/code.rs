//! A kernel's instructions, read from the file only as far as they are asked for.

use alloc::borrow::Cow;

use super::decode::{self, Generation, Instruction};
use crate::limits;
use crate::source::Window;

const FIRST_READ: u64 = 4 << 10;
/// Reading so many bytes counts as one step.
const BYTES_PER_STEP: u64 = 256;

pub(super) struct Code<'a> {
    generation: Generation,
    /// From the kernel's entry to its end, or to that of the code around it.
    window: Window<'a>,
    start: Cow<'a, [u8]>,
    steps_left: &'a mut u64,
}

impl<'a> Code<'a> {
    pub fn new(generation: Generation, window: Window<'a>, steps_left: &'a mut u64) -> Self {
        let window = window.take(limits::FOLLOWED_CODE.max);
        Self { generation, window, start: Cow::default(), steps_left }
    }

    pub fn spend(&mut self, steps: u64) {
        *self.steps_left = self.steps_left.saturating_sub(steps);
    }

    pub fn is_spent(&self) -> bool {
        *self.steps_left == 0
    }

    /// `None` outside the kernel, and once the steps are spent.
    pub fn instruction(&mut self, address: u32) -> Option<Instruction> {
        self.spend(1);
        let at = u64::from(address);
        if self.is_spent() || at >= self.window.size || !at.is_multiple_of(4) {
            return None;
        }
        if (at + 8).min(self.window.size) > self.start.len() as u64 {
            self.start = self.window.take(FIRST_READ.max(4 * at)).bytes().ok()?;
            self.spend(self.start.len() as u64 / BYTES_PER_STEP);
        }
        let word = |at: u64| {
            let bytes = self.start.get(at as usize..).and_then(<[u8]>::first_chunk);
            bytes.map_or(0, |bytes| u32::from_le_bytes(*bytes))
        };
        let instruction = decode::decode(self.generation, [word(at), word(at + 4)]);
        (at + u64::from(instruction.size) <= self.window.size).then_some(instruction)
    }
}
