//! Pages from a pool, mapped to one GPU.

use std::{ffi::c_void, ptr};

use crate::agent::{Agent, Pool};
use crate::{Error, session::Lease, sys::*};

pub struct Allocation {
    lease: Lease,
    /// Kept as a number, since the host cannot always follow it.
    pub address: u64,
    pub size: usize,
}

impl Allocation {
    /// At least `size` bytes, in whole pages.
    pub fn new(gpu: &Agent, pool: Pool, size: usize) -> Result<Self, Error> {
        const PAGE: usize = 4096;
        let api = gpu.session;
        api.check_alive()?;
        let too_large = Error::OutOfMemory { size, capacity: pool.size };
        let Some(size) = size.max(1).checked_next_multiple_of(PAGE) else { return Err(too_large) };
        let mut start = ptr::null_mut();
        // SAFETY: the pool is this session's, and the call writes one pointer.
        match unsafe { api.hsa_amd_memory_pool_allocate(pool.handle, size, 0, &mut start) } {
            HSA_STATUS_ERROR_OUT_OF_RESOURCES | HSA_STATUS_ERROR_INVALID_ALLOCATION => {
                return Err(too_large);
            }
            code => api.check("allocate memory", code)?,
        }
        let address = start.expose_provenance() as u64;
        let allocation = Self { lease: Lease::new(api), address, size };
        // SAFETY: `start` begins an allocation, and one agent is passed.
        api.check("map memory to the GPU", unsafe {
            api.hsa_amd_agents_allow_access(1, &gpu.handle, ptr::null(), start)
        })?;
        Ok(allocation)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.lease.may_free() {
            // SAFETY: this owns the allocation, and a launcher keeps it until the kernel ends.
            unsafe { self.lease.session.hsa_amd_memory_pool_free(pointer(self.address)) };
        }
    }
}

pub fn pointer(address: u64) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address as usize)
}
