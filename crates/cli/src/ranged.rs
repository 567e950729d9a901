//! A file, read by ranges.

use std::borrow::Cow;
use std::fs::File;
use std::io;

use kernarg_core::Source;

/// Positional reads share no cursor, so threads need no lock.
pub struct Ranged {
    pub file: File,
    pub size: u64,
}

impl Source for Ranged {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, String> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len).map_err(|error| error.to_string())?;
        while bytes.len() < len {
            match fill(&self.file, offset + bytes.len() as u64, &mut bytes) {
                Ok(0) => return Err("it became shorter while it was being read".into()),
                Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                    return Err(error.to_string());
                }
                _ => {}
            }
        }
        bytes.truncate(len);
        Ok(bytes.into())
    }
}

/// Reads into the spare capacity of `bytes`, which spares zeroing it.
#[cfg(unix)]
fn fill(file: &File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    Ok(rustix::io::pread(file, rustix::buffer::spare_capacity(bytes), offset)?)
}

#[cfg(windows)]
fn fill(file: &File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let start = bytes.len();
    bytes.resize(bytes.capacity(), 0);
    let count = std::os::windows::fs::FileExt::seek_read(file, &mut bytes[start..], offset);
    bytes.truncate(start + count.as_ref().unwrap_or(&0));
    count
}
