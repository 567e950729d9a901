//! The chip's view of host memory. All of its `unsafe` is here.
//!
//! Every access is atomic, since the host's threads use the same memory while a kernel runs.

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

use super::{Fault, Host, Mapping};

const CACHED_MAPPINGS: usize = 8;
const ADDRESS_BITS: u32 = 48;

pub struct Bus<'a> {
    pub host: &'a dyn Host,
    /// The address of a byte that reads back inverted.
    pub corrupt: Option<u64>,
    generation: u64,
    recent: Vec<Mapping>,
}

impl<'a> Bus<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, corrupt: None, generation: host.generation(), recent: Vec::new() }
    }

    fn mapping(&mut self, address: u64) -> Option<Mapping> {
        let generation = self.host.generation();
        if generation != self.generation {
            self.generation = generation;
            self.recent.clear();
        }
        let holds = |mapping: &&Mapping| address.wrapping_sub(mapping.start) < mapping.size;
        if let Some(mapping) = self.recent.iter().find(holds) {
            return Some(*mapping);
        }
        let mapping = self.host.mapping(address)?;
        self.recent.truncate(CACHED_MAPPINGS - 1);
        self.recent.insert(0, mapping);
        Some(mapping)
    }

    /// Where `size` bytes are in this process, if they lie in one mapping and are aligned.
    fn locate(&mut self, address: u64, size: usize, is_write: bool) -> Result<*mut u8, Fault> {
        if address >> ADDRESS_BITS != 0 {
            return Err(Fault::Aperture { address });
        }
        let size = size as u64;
        self.mapping(address)
            .filter(|mapping| mapping.writable || !is_write)
            .filter(|mapping| address - mapping.start + size <= mapping.size)
            .map(|mapping| mapping.host + (address - mapping.start))
            .filter(|host| host.is_multiple_of(size))
            .map(|host| host as *mut u8)
            .ok_or(Fault::Memory { address, is_write })
    }

    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        let unit = unit(address, bytes.len());
        for (index, part) in bytes.chunks_exact_mut(unit).enumerate() {
            let at = self.locate(address + (index * unit) as u64, unit, false)?;
            // SAFETY: `locate` found `unit` aligned bytes, which `Host` promises are valid.
            unsafe {
                match unit {
                    8 => part.copy_from_slice(&qword(at).load(Acquire).to_le_bytes()),
                    4 => part.copy_from_slice(&dword(at).load(Acquire).to_le_bytes()),
                    _ => part[0] = AtomicU8::from_ptr(at).load(Acquire),
                }
            }
        }
        let corrupt = self.corrupt.and_then(|at| bytes.get_mut(at.wrapping_sub(address) as usize));
        if let Some(byte) = corrupt {
            *byte = !*byte;
        }
        Ok(())
    }

    pub fn read_u32(&mut self, address: u64) -> Result<u32, Fault> {
        let mut bytes = [0; 4];
        self.read(address, &mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let unit = unit(address, bytes.len());
        for (index, part) in bytes.chunks_exact(unit).enumerate() {
            let at = self.locate(address + (index * unit) as u64, unit, true)?;
            let value = little_endian(part);
            // SAFETY: as in `read`, and the mapping is writable.
            unsafe {
                match unit {
                    8 => qword(at).store(value, Release),
                    4 => dword(at).store(value as u32, Release),
                    _ => AtomicU8::from_ptr(at).store(value as u8, Release),
                }
            }
        }
        Ok(())
    }

    /// Changes 4 or 8 bytes atomically, and returns what they were.
    pub fn update(
        &mut self,
        address: u64,
        size: usize,
        change: impl Fn(u64) -> u64,
    ) -> Result<u64, Fault> {
        let at = self.locate(address, size, true)?;
        // SAFETY: as in `write`.
        Ok(unsafe {
            match size {
                8 => qword(at).update(SeqCst, SeqCst, change),
                _ => dword(at).update(SeqCst, SeqCst, |old| change(old.into()) as u32).into(),
            }
        })
    }
}

/// # Safety
///
/// `at` must be aligned, and valid while the result is used.
unsafe fn qword<'a>(at: *mut u8) -> &'a AtomicU64 {
    unsafe { AtomicU64::from_ptr(at.cast()) }
}

/// # Safety
///
/// As for [`qword`].
unsafe fn dword<'a>(at: *mut u8) -> &'a AtomicU32 {
    unsafe { AtomicU32::from_ptr(at.cast()) }
}

/// The widest piece that an access can be cut into, so that aligned values do not tear.
fn unit(address: u64, size: usize) -> usize {
    match (address | size as u64).trailing_zeros() {
        3.. => 8,
        2 => 4,
        _ => 1,
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
