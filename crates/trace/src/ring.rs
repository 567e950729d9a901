//! Memory that one process writes records to and the command reads. A dispatch then costs no system
//! call, needs no descriptor that the program could close, and outlives a killed process.

#![expect(unsafe_code, reason = "the memory is shared with another process")]

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::record::Record;

unsafe extern "C" {
    fn mmap(
        at: *mut c_void,
        size: usize,
        protection: i32,
        flags: i32,
        fd: i32,
        offset: i64,
    ) -> *mut c_void;
    fn munmap(at: *mut c_void, size: usize) -> i32;
    fn madvise(at: *mut c_void, size: usize, advice: i32) -> i32;
    fn posix_fallocate(fd: i32, offset: i64, size: i64) -> i32;
}

const READ_AND_WRITE: i32 = 3;
const SHARED: i32 = 1;
const DO_NOT_FORK: i32 = 10;

// The counters, a cache line each.
const WRITTEN: usize = 0;
const READ: usize = 64;
const ANSWER: usize = 128;
const DATA: usize = 4096;
const CAPACITY: usize = 4 << 20;

/// A mapped file with one writer and one reader.
pub struct Ring(*mut u8);

// SAFETY: the mapping belongs to no thread.
unsafe impl Send for Ring {}

impl Ring {
    /// The size of a ring's file, in bytes.
    pub const SIZE: usize = DATA + CAPACITY;

    /// Gives an empty file its blocks first, so that a full disk cannot raise SIGBUS later.
    pub fn create(file: &File) -> io::Result<Self> {
        // SAFETY: it takes only numbers.
        match unsafe { posix_fallocate(file.as_raw_fd(), 0, Self::SIZE as i64) } {
            0 => Self::open(file),
            error => Err(io::Error::from_raw_os_error(error)),
        }
    }

    /// The mapping keeps any lock on `file`.
    pub fn open(file: &File) -> io::Result<Self> {
        if file.metadata()?.len() != Self::SIZE as u64 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        // SAFETY: a new mapping of a whole file, in a folder that only its owner can enter.
        unsafe {
            let start =
                mmap(std::ptr::null_mut(), Self::SIZE, READ_AND_WRITE, SHARED, file.as_raw_fd(), 0);
            if start as isize == -1 {
                return Err(io::Error::last_os_error());
            }
            madvise(start, Self::SIZE, DO_NOT_FORK);
            Ok(Self(start.cast()))
        }
    }

    fn counter(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: it is aligned and in the mapping, and both sides use it only as an atomic.
        unsafe { AtomicU64::from_ptr(self.0.add(offset).cast()) }
    }

    /// How many bytes the reader has yet to finish with.
    pub fn unread(&self) -> usize {
        let read = self.counter(READ).load(Ordering::Acquire);
        (self.counter(WRITTEN).load(Ordering::Acquire).wrapping_sub(read) as usize).min(CAPACITY)
    }

    /// The two parts of the data that `size` bytes from `position` take.
    fn parts(&self, position: u64, size: usize) -> [(*mut u8, usize); 2] {
        let start = position as usize % CAPACITY;
        let first = size.min(CAPACITY - start);
        [(self.0.wrapping_add(DATA + start), first), (self.0.wrapping_add(DATA), size - first)]
    }

    /// Adds `record` if there is room, and says whether there was.
    pub fn write(&mut self, record: &Record) -> bool {
        let header = record.header();
        let header = header.as_flattened();
        if header.len() + record.bytes.len() > CAPACITY - self.unread() {
            return false;
        }
        let mut position = self.counter(WRITTEN).load(Ordering::Relaxed);
        for mut bytes in [header, record.bytes] {
            for (to, size) in self.parts(position, bytes.len()) {
                // SAFETY: it is within the data, in a part that the reader has finished with.
                unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), size) };
                (bytes, position) = (&bytes[size..], position + size as u64);
            }
        }
        self.counter(WRITTEN).store(position, Ordering::Release);
        true
    }

    /// Replaces `records` with all that is unread.
    pub fn peek(&self, records: &mut Vec<u8>) {
        records.clear();
        for (from, size) in self.parts(self.counter(READ).load(Ordering::Relaxed), self.unread()) {
            // SAFETY: it is within the data, in a part that the writer has finished with.
            records.extend_from_slice(unsafe { std::slice::from_raw_parts(from, size) });
        }
    }

    /// Finishes with so many bytes. The writer may be waiting for an answer to the last record.
    pub fn finish(&mut self, size: usize, answer: u64) {
        self.counter(ANSWER).store(answer, Ordering::Relaxed);
        self.counter(READ).fetch_add(size as u64, Ordering::Release);
    }

    /// The answer to the last record, once there is one.
    pub fn answer(&self) -> Option<u64> {
        (self.unread() == 0).then(|| self.counter(ANSWER).load(Ordering::Relaxed))
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        // SAFETY: nothing borrows from it.
        unsafe { munmap(self.0.cast(), Self::SIZE) };
    }
}
