//! An open file. It is read by ranges, since a mapped file that shrinks would kill the process.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::sync::Arc;

use kernarg_core::{Cause, ChunkTest, Source, limits};

use crate::Error;

/// A range of a file on disk, or of a stream that was read into memory. Copies share it.
#[derive(Clone)]
pub struct File {
    bytes: Arc<Bytes>,
    start: u64,
    size: u64,
}

enum Bytes {
    /// Positional reads share no cursor, so threads need no lock.
    OnDisk(fs::File),
    InMemory(Vec<u8>),
}

impl File {
    /// A regular file.
    pub fn open(path: impl AsRef<std::path::Path>) -> io::Result<Self> {
        let file = fs::File::open(path)?;
        let size = file.metadata()?.len();
        Ok(Self::on_disk(file, size))
    }

    pub(crate) fn on_disk(file: fs::File, size: u64) -> Self {
        Self { bytes: Bytes::OnDisk(file).into(), start: 0, size }
    }

    pub(crate) fn of_stream(stream: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let size =
            stream.take(limits::STREAM_SIZE.max + 1).read_to_end(&mut bytes).map_err(Error::Read)?
                as u64;
        limits::STREAM_SIZE.check(size).map_err(Error::TooLong)?;
        Ok(Self { bytes: Bytes::InMemory(bytes).into(), start: 0, size })
    }

    pub(crate) fn part(self, offset: u64, size: u64) -> Self {
        Self { start: self.start + offset, size, ..self }
    }
}

impl Source for File {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, Cause> {
        match &*self.bytes {
            Bytes::InMemory(bytes) => Source::read(bytes, self.start + offset, len),
            Bytes::OnDisk(file) => read_range(file, self.start + offset, len).map(Cow::Owned),
        }
    }

    fn bytes_before_match(&self, size: u64, chunk: u64, has_match: &ChunkTest) -> u64 {
        let test = |number: usize| has_match(self, number as u64 * chunk);
        crate::threads::count_before_first((size / chunk) as usize, test) as u64 * chunk
    }
}

fn read_range(file: &fs::File, offset: u64, len: usize) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len).map_err(|_| Cause::OutOfMemory)?;
    while bytes.len() < len {
        match fill(file, offset + bytes.len() as u64, &mut bytes) {
            Ok(0) => return Err(Cause::Io("it became shorter while it was being read".into())),
            Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                return Err(Cause::Io(error.to_string()));
            }
            _ => {}
        }
    }
    bytes.truncate(len);
    Ok(bytes)
}

/// Reads into the spare capacity of `bytes`, which spares zeroing it.
#[cfg(unix)]
fn fill(file: &fs::File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    Ok(rustix::io::pread(file, rustix::buffer::spare_capacity(bytes), offset)?)
}

#[cfg(windows)]
fn fill(file: &fs::File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let start = bytes.len();
    bytes.resize(bytes.capacity(), 0);
    let count = std::os::windows::fs::FileExt::seek_read(file, &mut bytes[start..], offset);
    bytes.truncate(start + count.as_ref().unwrap_or(&0));
    count
}
