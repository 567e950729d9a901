//! Allocations, and the device's page table: exactly those that the runtime mapped to it.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

use super::backing::{Backing, FIRST_ALLOCATION, View};
use super::{PAGE_SIZE, errno, kfd};
use crate::gpu::{Fault, Mapping};

pub const DEVICE_MEMORY: u64 = 4 << 30;

struct Allocation {
    mapping: Mapping,
    /// `None` for the program's own memory.
    view: Option<View>,
    device_bytes: u64,
}

#[derive(Default)]
pub struct Memory {
    allocations: HashMap<u64, Allocation>,
    /// The handles of mapped allocations, by their address on the device.
    mapped: BTreeMap<u64, u64>,
    /// Bytes ever allocated. A handle is the allocation's offset in the backing file.
    allocated: u64,
    device_bytes: u64,
    generation: u64,
}

impl Memory {
    pub fn available(&self) -> u64 {
        DEVICE_MEMORY - self.device_bytes
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn allocate(&mut self, backing: &Backing, request: &mut kfd::Allocate) -> io::Result<()> {
        let size = request.size.checked_next_multiple_of(PAGE_SIZE).filter(|&size| size > 0);
        let size = size.ok_or(errno(libc::EINVAL))?;
        let has = |flag| request.flags & flag != 0;
        let device_bytes = if has(kfd::ALLOCATE_VRAM) { size } else { 0 };
        if device_bytes > self.available() {
            return Err(errno(libc::ENOMEM));
        }
        let handle = FIRST_ALLOCATION + self.allocated;
        let view = (!has(kfd::ALLOCATE_USERPTR)).then(|| backing.view(handle, size)).transpose()?;
        let host = view.as_ref().map_or(request.mmap_offset, View::address);
        let writable = has(kfd::ALLOCATE_WRITABLE);
        let mapping = Mapping { start: request.address, size, host, writable };
        self.allocations.insert(handle, Allocation { mapping, view, device_bytes });
        self.allocated += size;
        self.device_bytes += device_bytes;
        (request.handle, request.mmap_offset) = (handle, handle);
        Ok(())
    }

    pub fn free(&mut self, handle: u64) -> io::Result<()> {
        self.unmap(handle)?;
        if let Some(Allocation { view: Some(view), device_bytes, .. }) =
            self.allocations.remove(&handle)
        {
            self.device_bytes -= device_bytes;
            view.discard();
        }
        Ok(())
    }

    /// An allocation's address on the device.
    pub fn address(&self, handle: u64) -> io::Result<u64> {
        Ok(self.allocations.get(&handle).ok_or(errno(libc::EINVAL))?.mapping.start)
    }

    pub fn map(&mut self, handle: u64) -> io::Result<()> {
        self.mapped.insert(self.address(handle)?, handle);
        Ok(())
    }

    pub fn unmap(&mut self, handle: u64) -> io::Result<()> {
        let address = self.address(handle)?;
        if self.mapped.get(&address) == Some(&handle) {
            self.mapped.remove(&address);
            self.generation += 1;
        }
        Ok(())
    }

    pub fn mapping(&self, address: u64) -> Option<Mapping> {
        let (_, handle) = self.mapped.range(..=address).next_back()?;
        let mapping = self.allocations[handle].mapping;
        (address - mapping.start < mapping.size).then_some(mapping)
    }

    /// Mappings are whole pages, so an aligned word never straddles the end of one.
    fn locate<T>(&self, address: u64, is_write: bool) -> Result<*mut T, Fault> {
        let is_aligned = address.is_multiple_of(size_of::<T>() as u64);
        match self.mapping(address) {
            Some(mapping) if is_aligned && (mapping.writable || !is_write) => {
                Ok((mapping.host + (address - mapping.start)) as *mut T)
            }
            _ => Err(Fault::Memory { address, is_write }),
        }
    }

    pub fn load_u32(&self, address: u64) -> Result<u32, Fault> {
        // SAFETY (here and below): the word is aligned, and stays mapped while `self` is borrowed.
        Ok(unsafe { AtomicU32::from_ptr(self.locate(address, false)?) }.load(SeqCst))
    }

    pub fn load_u64(&self, address: u64) -> Result<u64, Fault> {
        Ok(unsafe { AtomicU64::from_ptr(self.locate(address, false)?) }.load(SeqCst))
    }

    pub fn load_bytes(&self, address: u64, size: u32) -> Result<Vec<u8>, Fault> {
        let byte = |address| Ok(unsafe { self.locate::<u8>(address, false)?.read_volatile() });
        (0..size.into()).map(|offset| byte(address.wrapping_add(offset))).collect()
    }

    pub fn writable_u32(&self, address: u64) -> Result<&AtomicU32, Fault> {
        Ok(unsafe { AtomicU32::from_ptr(self.locate(address, true)?) })
    }

    pub fn writable_u64(&self, address: u64) -> Result<&AtomicU64, Fault> {
        Ok(unsafe { AtomicU64::from_ptr(self.locate(address, true)?) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: u64 = 0x10_0000;

    fn request(size: u64, flags: u32) -> kfd::Allocate {
        kfd::Allocate { address: START, size, handle: 0, mmap_offset: 0, gpu_id: 0, flags }
    }

    /// No call in ROCr's interface asks for such pages.
    #[test]
    fn read_only_pages_refuse_writes() {
        let (mut memory, mut request) = (Memory::default(), request(PAGE_SIZE, 0));
        memory.allocate(&Backing::new().unwrap(), &mut request).unwrap();
        memory.map(request.handle).unwrap();
        assert_eq!(memory.load_u32(START), Ok(0));
        let refusal = Fault::Memory { address: START, is_write: true };
        assert_eq!(memory.writable_u32(START).unwrap_err(), refusal);
    }

    #[test]
    fn device_memory_runs_out_until_some_is_freed() {
        let (mut memory, backing) = (Memory::default(), Backing::new().unwrap());
        let mut all = request(DEVICE_MEMORY, kfd::ALLOCATE_VRAM);
        let mut more = request(PAGE_SIZE, kfd::ALLOCATE_VRAM);
        memory.allocate(&backing, &mut all).unwrap();
        let refusal = memory.allocate(&backing, &mut more).unwrap_err();
        assert_eq!(refusal.raw_os_error(), Some(libc::ENOMEM));
        memory.free(all.handle).unwrap();
        memory.allocate(&backing, &mut more).unwrap();
    }
}
