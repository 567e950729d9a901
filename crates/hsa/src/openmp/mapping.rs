//! Copies a region's data to the device and back.

use std::ops::Range;
use std::slice;

use kernarg_core::openmp::map_type::{FROM, LITERAL, PRIVATE, PTR_AND_OBJ, TARGET_PARAM, TO};
use kernarg_core::openmp::{MapEntry, mapped_ranges};

use super::Refusal;
use crate::{Buffer, Device, Error, memory::pointer};

/// A copy keeps its address modulo this, so a section that starts inside a struct stays aligned.
const ALIGN: u64 = 256;

/// Host bytes, and their place on the device.
struct Block {
    host: Range<u64>,
    buffer: Buffer,
}

pub struct Mapped<'a> {
    entries: &'a [MapEntry],
    /// In order of address.
    shared: Vec<Block>,
    private: Vec<Block>,
    /// Each redirected pointer's host address, and the value that the host must keep.
    attached: Vec<(u64, u64)>,
    /// The kernel's arguments.
    pub values: Vec<u64>,
}

impl Block {
    fn new(device: &Device, host: Range<u64>) -> Result<Self, Error> {
        let size = (host.start % ALIGN).saturating_add(host.end - host.start);
        Ok(Self { buffer: device.allocate(size as usize)?, host })
    }

    fn offset(&self, address: u64) -> usize {
        (address - self.host.start + self.host.start % ALIGN) as usize
    }

    /// An array's base can lie before its mapped section.
    fn translate(&self, address: u64) -> u64 {
        let start = self.buffer.address() + self.host.start % ALIGN;
        start.wrapping_add(address.wrapping_sub(self.host.start))
    }

    /// # Safety
    /// The host can read `range`.
    unsafe fn copy_in(&mut self, range: Range<u64>) -> Result<(), Error> {
        let size = (range.end - range.start) as usize;
        // SAFETY: the caller vouches for it.
        let bytes = unsafe { slice::from_raw_parts(pointer(range.start).cast(), size) };
        self.buffer.write(self.offset(range.start), bytes)
    }

    /// # Safety
    /// The host can write `range`, and nothing else uses it meanwhile.
    unsafe fn copy_out(&self, range: Range<u64>) -> Result<(), Error> {
        let size = (range.end - range.start) as usize;
        // SAFETY: the caller vouches for it.
        let bytes = unsafe { slice::from_raw_parts_mut(pointer(range.start).cast(), size) };
        self.buffer.read(self.offset(range.start), bytes)
    }
}

impl<'a> Mapped<'a> {
    /// # Safety
    /// The host can read the sections and pointers that `entries` describe.
    pub unsafe fn enter(device: &Device, entries: &'a [MapEntry]) -> Result<Self, Error> {
        let ranges = mapped_ranges(entries).map_err(Refusal::Map)?.into_iter();
        let shared = ranges.map(|range| Block::new(device, range)).collect::<Result<_, _>>()?;
        let mut this = Self { entries, shared, private: vec![], attached: vec![], values: vec![] };
        for (block, range) in this.sections(TO) {
            // SAFETY: the caller vouches for each section.
            unsafe { this.shared[block].copy_in(range) }?;
        }
        // After all copies, since a struct's would put the host's pointer back.
        for entry in entries {
            // SAFETY: the caller vouches for each entry.
            unsafe { this.attach(entry) }?;
            if entry.has(TARGET_PARAM) {
                // SAFETY: likewise.
                let value = unsafe { this.value(device, entry) }?;
                this.values.push(value);
            }
        }
        Ok(this)
    }

    /// # Safety
    /// The host can write the sections that are mapped `from`.
    pub unsafe fn exit(self) -> Result<(), Error> {
        let copy = |(block, range): (usize, _)| {
            // SAFETY: the caller vouches for each section.
            unsafe { self.shared[block].copy_out(range) }
        };
        let copied = self.sections(FROM).into_iter().try_for_each(copy);
        for &(address, value) in &self.attached {
            // SAFETY: `enter` read this pointer. It differs only if a `from` section held it.
            unsafe {
                if read_pointer(address) != value {
                    pointer(address).cast::<u64>().write_unaligned(value);
                }
            }
        }
        copied
    }

    /// The sections that move in `direction`, each with its block.
    fn sections(&self, direction: u64) -> Vec<(usize, Range<u64>)> {
        let moved = self.entries.iter().filter(|entry| entry.has(direction));
        let ranges = moved.filter_map(MapEntry::shared);
        ranges.filter_map(|range| Some((self.block_of(range.start)?, range))).collect()
    }

    fn block_of(&self, address: u64) -> Option<usize> {
        let index = self.shared.partition_point(|block| block.host.end <= address);
        self.shared.get(index)?.host.contains(&address).then_some(index)
    }

    /// # Safety
    /// The host can read the entry's pointer.
    unsafe fn attach(&mut self, entry: &MapEntry) -> Result<(), Error> {
        let holder = entry.pointer().and_then(|pointer| self.block_of(pointer.start));
        let Some(holder) = holder else { return Ok(()) };
        // SAFETY: the caller vouches for it.
        let on_host = unsafe { read_pointer(entry.base) };
        let on_device = self.translate(entry, on_host);
        let holder = &mut self.shared[holder];
        self.attached.push((entry.base, on_host));
        holder.buffer.write(holder.offset(entry.base), &on_device.to_le_bytes())
    }

    /// A pointer to nothing mapped keeps its value, as in OpenMP 5.1.
    fn translate(&self, entry: &MapEntry, base: u64) -> u64 {
        self.block_of(entry.begin).map_or(base, |block| self.shared[block].translate(base))
    }

    /// # Safety
    /// The host can read the entry's section and pointer.
    unsafe fn value(&mut self, device: &Device, entry: &MapEntry) -> Result<u64, Error> {
        if entry.has(LITERAL) {
            return Ok(entry.base);
        }
        if entry.has(PTR_AND_OBJ) {
            // SAFETY: the caller vouches for it.
            return Ok(self.translate(entry, unsafe { read_pointer(entry.base) }));
        }
        if !entry.has(PRIVATE) {
            return Ok(self.translate(entry, entry.base));
        }
        let mut block = Block::new(device, entry.begin..entry.begin + entry.size as u64)?;
        if entry.has(TO) && entry.size > 0 {
            // SAFETY: the caller vouches for it.
            unsafe { block.copy_in(block.host.clone()) }?;
        }
        let value = block.translate(entry.base);
        self.private.push(block);
        Ok(value)
    }
}

/// # Safety
/// The host can read 8 bytes at `address`.
unsafe fn read_pointer(address: u64) -> u64 {
    // SAFETY: the caller vouches for it.
    unsafe { pointer(address).cast::<u64>().read_unaligned() }
}
