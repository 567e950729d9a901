//! Device memory that the host reads and writes by copying.

use std::{ffi::c_void, fmt, sync::Arc};

use crate::memory::{Allocation, pointer};
use crate::{Device, Error, session::Session};

/// Bytes in a GPU's memory: an allocation, or a [global variable](crate::Module::global).
pub struct Buffer {
    session: &'static Session,
    address: u64,
    size: usize,
    _owner: Arc<dyn Send + Sync>,
}

impl Device {
    /// A buffer of `size` zeros. It starts on a page boundary.
    pub fn allocate(&self, size: usize) -> Result<Buffer, Error> {
        let api = self.agent.session;
        let pages = Allocation::new(&self.agent, self.data_pool, size)?;
        // SAFETY: the count is in words of 4 bytes, and covers just the new pages.
        api.check("clear a buffer", unsafe {
            api.hsa_amd_memory_fill(pointer(pages.address), 0, pages.size / 4)
        })?;
        Ok(Buffer::new(api, pages.address, size, Arc::new(pages)))
    }

    /// A buffer that holds a copy of `bytes`.
    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer, Error> {
        let mut buffer = self.allocate(bytes.len())?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }
}

impl Buffer {
    /// `owner` keeps the range mapped.
    pub(crate) fn new(
        session: &'static Session,
        address: u64,
        size: usize,
        owner: Arc<dyn Send + Sync>,
    ) -> Self {
        Self { session, address, size, _owner: owner }
    }

    /// Where a kernel finds it, for [`Value::Pointer`](crate::Value::Pointer).
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Copies `bytes` into the buffer, from `offset` on.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        let to = self.range(offset, bytes.len())?;
        // SAFETY: `range` checked the buffer's side, and the other is a slice.
        unsafe { self.copy(to, bytes.as_ptr().cast(), bytes.len()) }
    }

    /// Fills `bytes` from the buffer, from `offset` on.
    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<(), Error> {
        let from = self.range(offset, bytes.len())?;
        // SAFETY: `range` checked the buffer's side, and the other is an exclusive slice.
        unsafe { self.copy(bytes.as_mut_ptr().cast(), from, bytes.len()) }
    }

    /// A copy of the whole buffer.
    pub fn to_vec(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; self.size];
        self.read(0, &mut bytes)?;
        Ok(bytes)
    }

    fn range(&self, offset: usize, length: usize) -> Result<*mut c_void, Error> {
        match offset.checked_add(length) {
            Some(end) if end <= self.size => Ok(pointer(self.address + offset as u64)),
            _ => Err(Error::OutOfBounds { offset, length, size: self.size }),
        }
    }

    /// # Safety
    /// `to` can be written and `from` read, for `length` bytes.
    unsafe fn copy(
        &self,
        to: *mut c_void,
        from: *const c_void,
        length: usize,
    ) -> Result<(), Error> {
        self.session.check_alive()?;
        // SAFETY: the caller vouches for both ranges, and the copy ends before the call returns.
        self.session.check("copy memory", unsafe { self.session.hsa_memory_copy(to, from, length) })
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Buffer({} bytes at {:#x})", self.size, self.address)
    }
}
