//! A browser `File`, read by ranges.

use std::borrow::Cow;
use std::cell::RefCell;

use js_sys::Uint8Array;
use kernarg_core::Source;
use web_sys::{File, FileReaderSync};

use crate::browser;

/// Each read costs about a millisecond whatever its size, so small ones are served from a block.
const BLOCK_SIZE: usize = 256 << 10;
/// A code object is read at its start and at its end, and a bundle at its table.
const BLOCKS_KEPT: usize = 4;

pub struct FileSource {
    file: File,
    size: u64,
    blocks: RefCell<Vec<(u64, Vec<u8>)>>,
}

impl FileSource {
    pub fn new(file: File) -> Self {
        Self { size: file.size() as u64, file, blocks: RefCell::default() }
    }

    /// Frees what is kept, which for a folder of files would add up.
    pub fn forget(&self) {
        self.blocks.take();
    }

    fn read_range(&self, start: u64, end: u64) -> Result<Vec<u8>, String> {
        let read = || {
            FileReaderSync::new()?
                .read_as_array_buffer(&self.file.slice_with_f64_and_f64(start as f64, end as f64)?)
        };
        let advice = "If it was rebuilt, open it again";
        let bytes = Uint8Array::new(
            &read().map_err(|error| format!("{} {advice}", browser::describe(&error)))?.into(),
        )
        .to_vec();
        if bytes.len() as u64 == end - start {
            Ok(bytes)
        } else {
            Err(format!("it changed while it was read. {advice}"))
        }
    }
}

impl Source for FileSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String> {
        if len == 0 {
            return Ok(Cow::Borrowed(&[]));
        }
        if len > BLOCK_SIZE {
            return self.read_range(offset, offset + len as u64).map(Cow::Owned);
        }
        let mut blocks = self.blocks.borrow_mut();
        let holds = |(start, bytes): &(u64, Vec<u8>)| {
            *start <= offset && offset + len as u64 <= start + bytes.len() as u64
        };
        let (start, block) = match blocks.iter().position(holds) {
            Some(index) => blocks.remove(index),
            None => (offset, self.read_range(offset, self.size.min(offset + BLOCK_SIZE as u64))?),
        };
        let bytes = block[(offset - start) as usize..][..len].to_vec();
        blocks.insert(0, (start, block));
        blocks.truncate(BLOCKS_KEPT);
        Ok(bytes.into())
    }
}
