//! A browser `File`, read by ranges.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use kernarg_core::{Cause, Guess, Source};
use wasm_bindgen::JsValue;
use web_sys::{Blob, File, FileReaderSync};

use super::read_ahead::{Plan, ReadAhead};
use crate::browser;

// A read costs most of a millisecond, as much again for each 256 KiB, and less per byte when it is
// megabytes long. So reads are served from blocks, whose size follows what the last ones were used for.
const SMALLEST_BLOCK: u64 = 16 << 10;
const LARGEST_AFTER_A_JUMP: u64 = 1 << 20;
const LARGEST_BLOCK: u64 = 8 << 20;
/// A code object is read at its start and at its end, and a bundle at its table.
const BLOCKS_KEPT: usize = 4;

struct Block {
    start: u64,
    size: u64,
    bytes: Uint8Array,
    /// How far into it reads have gone.
    used: u64,
}

impl Block {
    fn holds(&self, range: &Range<u64>) -> bool {
        self.start <= range.start && range.end <= self.start + self.size
    }

    fn part(&self, range: &Range<u64>) -> Uint8Array {
        self.bytes.subarray((range.start - self.start) as u32, (range.end - self.start) as u32)
    }
}

#[derive(Clone)]
pub struct FileSource {
    file: File,
    size: u64,
    /// The latest first.
    blocks: Rc<RefCell<VecDeque<Block>>>,
    /// Of the latest bundles.
    ahead: Rc<RefCell<Option<Rc<ReadAhead>>>>,
}

impl FileSource {
    pub fn new(file: File) -> Self {
        Self { size: file.size() as u64, file, blocks: Rc::default(), ahead: Rc::default() }
    }

    /// What was read ahead, if it has the byte at `offset`.
    pub fn ahead_of(&self, offset: u64) -> Option<Rc<ReadAhead>> {
        self.ahead.borrow().clone().filter(|it| it.ranges.iter().any(|it| it.contains(&offset)))
    }

    pub fn use_ahead(&self, ahead: Rc<ReadAhead>) {
        self.ahead.replace(Some(ahead));
    }

    /// The bytes of all the ranges, one after the other.
    fn read_ranges(&self, ranges: &[Range<u64>]) -> Result<Uint8Array, Cause> {
        let slice =
            |it: &Range<u64>| self.file.slice_with_f64_and_f64(it.start as f64, it.end as f64);
        let read = || {
            let blob = match ranges {
                [only] => slice(only)?,
                _ => Blob::new_with_blob_sequence(
                    &ranges.iter().map(slice).collect::<Result<Array, JsValue>>()?.into(),
                )?,
            };
            FileReaderSync::new()?.read_as_array_buffer(&blob)
        };
        let advice = "If it was rebuilt, open it again";
        let bytes = Uint8Array::new(
            &read()
                .map_err(|error| Cause::Io(format!("{} {advice}", browser::describe(&error))))?
                .into(),
        );
        if u64::from(bytes.length()) == ranges.iter().map(|it| it.end - it.start).sum::<u64>() {
            Ok(bytes)
        } else {
            Err(Cause::Io(format!("it changed while it was read. {advice}")))
        }
    }
}

impl Source for FileSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        if len == 0 {
            return Ok(Cow::Borrowed(&[]));
        }
        let range = offset..offset + len as u64;
        if len as u64 > LARGEST_BLOCK {
            return Ok(self.read_ranges(&[range])?.to_vec().into());
        }
        if let Some(part) = self.ahead.borrow().as_ref().and_then(|ahead| ahead.part(&range)) {
            return Ok(part.to_vec().into());
        }
        let mut blocks = self.blocks.borrow_mut();
        let block = match blocks.iter().position(|block| block.holds(&range)) {
            Some(index) => &mut blocks[index],
            None => {
                let ahead =
                    offset..self.size.min(offset + next_size(&blocks, offset)).max(range.end);
                let size = ahead.end - offset;
                let bytes = self.read_ranges(&[ahead])?;
                blocks.truncate(BLOCKS_KEPT - 1);
                blocks.push_front_mut(Block { start: offset, size, bytes, used: 0 })
            }
        };
        block.used = block.used.max(range.end - block.start);
        Ok(block.part(&range).to_vec().into())
    }

    fn expect(&self, parts: &Guess) {
        let last = self.ahead.borrow().clone();
        let mut plan = Plan::default();
        let has = |part: &Range<u64>| last.as_ref().is_some_and(|last| last.part(part).is_some());
        parts(self, &mut |parts| {
            if parts.iter().all(has) {
                return ControlFlow::Break(());
            }
            plan.add(parts);
            // A small bundle is read through, and many share a block.
            let goes_on = plan.ranges.len() > 1 && plan.has_room(last.as_deref());
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if plan.ranges.len() < 2 {
            return;
        }
        let ranges = plan.finish(self.size);
        // A read that fails here fails again when its bytes are needed.
        if let Ok(bytes) = self.read_ranges(&ranges) {
            self.use_ahead(ReadAhead { ranges, bytes }.into());
        }
    }
}

/// Twice the last block if reading has run through that. After a jump, a little more than was
/// used lately, since a library's code objects come in runs of one size.
fn next_size(blocks: &VecDeque<Block>, offset: u64) -> u64 {
    match blocks.front() {
        Some(last)
            if (last.size / 2..last.size + SMALLEST_BLOCK)
                .contains(&offset.wrapping_sub(last.start)) =>
        {
            (2 * last.size).min(LARGEST_BLOCK)
        }
        _ => {
            let used = blocks.iter().map(|block| block.used).max().unwrap_or_default();
            (used + used / 8).clamp(SMALLEST_BLOCK, LARGEST_AFTER_A_JUMP)
        }
    }
}
