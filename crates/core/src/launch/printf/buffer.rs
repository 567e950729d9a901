//! The buffer that OpenCL's printf and HIP's `-mprintf-kind=buffered` append records to.
//!
//! It starts with two dwords: the bytes used, and the capacity. The device drops a record that does
//! not fit and leaves no trace of it. So it is given more room than was asked for, and a record
//! that ends in the extra room proves an overflow.

use alloc::vec::Vec;

use super::arguments::{Arguments, unsigned};
use super::{Error, Formats, Numbers, Printed, Stream, format, with_inline_format};
use crate::model::limits::PRINTF_BUFFER;

pub(super) const DWORD: usize = 4;
const HEADER: usize = 2 * DWORD;
const EXTRA_ROOM: usize = 1 << 20;
/// As HIP's control word it has the constant-format bit and a size of over 1 GB. It is no likely
/// id, number or text either.
const UNWRITTEN: u32 = 0xf7c1_fec2;

pub(super) fn is_unwritten(bytes: &[u8]) -> bool {
    bytes.chunks(DWORD).all(|dword| dword == UNWRITTEN.to_le_bytes())
}

/// A printf buffer, by the bytes of records that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer(usize);

impl Default for Buffer {
    /// The 4 MiB of AMD's runtime.
    fn default() -> Self {
        Self(4 << 20)
    }
}

impl Buffer {
    /// One with room for `size` bytes of records.
    pub fn new(size: usize) -> Result<Self, Error> {
        if size as u64 <= PRINTF_BUFFER.max { Ok(Self(size)) } else { Err(Error::BufferTooLarge) }
    }

    /// Its room for records, in bytes.
    pub fn size(self) -> usize {
        self.0
    }

    /// How many dwords to allocate.
    pub fn dwords(self) -> usize {
        (HEADER + self.0 + EXTRA_ROOM).div_ceil(DWORD)
    }

    /// Readies those dwords for a launch.
    pub fn clear(self, dwords: &mut [u32]) {
        dwords.fill(UNWRITTEN);
        dwords[..2].copy_from_slice(&[0, (self.0 + EXTRA_ROOM) as u32]);
    }

    /// Copies out what a launch wrote. `dword` reads one, by its index.
    pub fn read(self, dword: impl Fn(usize) -> u32) -> Records {
        let used = dword(0) as usize;
        let end = (HEADER + used.min(self.0 + EXTRA_ROOM)) / DWORD;
        let bytes = (HEADER / DWORD..end).flat_map(|index| dword(index).to_le_bytes()).collect();
        Records { bytes, size: self.0 }
    }
}

/// What the device wrote. None of it is trusted.
pub struct Records {
    bytes: Vec<u8>,
    size: usize,
}

impl Records {
    /// Whether the kernel printed more than there was room for.
    pub fn has_overflowed(&self) -> bool {
        self.bytes.len() > self.size
    }

    /// The output of each call, in order. If the kernel did not finish, calls that it was in the
    /// middle of are left out. Nothing follows [`Error::BadRecord`].
    pub fn print<'a>(
        &'a self,
        formats: &'a Formats,
        has_finished: bool,
        numbers: Numbers,
    ) -> impl Iterator<Item = Result<Printed, Error>> + 'a {
        let mut reader = RecordCursor { rest: &self.bytes, formats, has_finished, numbers };
        core::iter::from_fn(move || {
            loop {
                let offset = self.bytes.len() - reader.rest.len();
                if offset + DWORD > self.size.min(self.bytes.len()) {
                    return None;
                }
                let Some(printed) = reader.record() else {
                    reader.rest = &[];
                    return Some(Err(Error::BadRecord { offset: HEADER + offset }));
                };
                if printed.is_some() && self.bytes.len() - reader.rest.len() <= self.size {
                    return printed;
                }
            }
        })
    }
}

struct RecordCursor<'a> {
    rest: &'a [u8],
    formats: &'a Formats,
    has_finished: bool,
    numbers: Numbers,
}

/// `None` for a record that was reserved and not filled.
type Output = Option<Result<Printed, Error>>;

impl RecordCursor<'_> {
    /// `None` if it is no record.
    fn record(&mut self) -> Option<Output> {
        match unsigned(self.rest.split_off(..DWORD)?) as u32 {
            UNWRITTEN => Some(None),
            id if self.formats.by_hash.is_empty() => self.opencl(id),
            control => self.hip(control),
        }
    }

    fn opencl(&mut self, id: u32) -> Option<Output> {
        let call = self.formats.by_id.get(&id)?;
        let (arguments, is_filled) = call.arguments(self.rest.split_off(..call.size)?);
        Some((is_filled || self.has_finished).then(|| {
            let bytes = format::print(&call.format, Arguments::Sized(&arguments), self.numbers)?;
            Ok(Printed { stream: Stream::Stdout, bytes })
        }))
    }

    /// The control word has the stream in bit 0, a constant format in bit 1, then the size.
    fn hip(&mut self, control: u32) -> Option<Output> {
        const HASH: usize = 8;
        let stream = if control & 1 == 0 { Stream::Stdout } else { Stream::Stderr };
        let mut words = self.rest.split_off(..(control as usize >> 2).checked_sub(DWORD)?)?;
        if is_unwritten(words.last_chunk::<8>()?) && !self.has_finished {
            return Some(None);
        }
        let bytes = if control & 2 == 0 {
            with_inline_format(words, self.numbers)
        } else {
            let format = self.formats.by_hash.get(&unsigned(words.split_off(..HASH)?))?;
            format::print(format, Arguments::Words(words), self.numbers)
        };
        Some(Some(bytes.map(|bytes| Printed { stream, bytes })))
    }
}
