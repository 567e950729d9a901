//! A number that the GPU changes and the host waits on.

use std::sync::atomic::{AtomicU32, Ordering};
use std::{ptr, time::Duration};

use crate::session::{Lease, Session};
use crate::{Error, memory::pointer, sys::*};

pub struct Signal {
    lease: Lease,
    pub handle: hsa_signal_t,
}

impl Signal {
    pub fn new(api: &'static Session) -> Result<Self, Error> {
        let mut handle = hsa_signal_t::default();
        // SAFETY: no list of consumers is passed, and the call writes one handle.
        api.check("create a signal", unsafe {
            api.hsa_signal_create(0, 0, ptr::null(), &mut handle)
        })?;
        Ok(Self { lease: Lease::new(api), handle })
    }

    pub fn store(&self, value: i64) {
        // SAFETY: the signal lives as long as `self`.
        unsafe { self.lease.session.hsa_signal_store_screlease(self.handle, value) }
    }

    pub fn load(&self) -> i64 {
        // SAFETY: the signal lives as long as `self`.
        unsafe { self.lease.session.hsa_signal_load_scacquire(self.handle) }
    }

    /// The first dword at its handle, which the runtime sets once.
    pub fn kind(&self) -> u32 {
        // SAFETY: a handle is the address of an `amd_signal_t`, which lives as long as `self`.
        unsafe { AtomicU32::from_ptr(pointer(self.handle.handle).cast()) }.load(Ordering::Relaxed)
    }

    /// Whether it has left `value`. Sleeps for about `patience` at most, and may wake early.
    pub fn wait_to_leave(&self, value: i64, patience: Duration) -> bool {
        let api = self.lease.session;
        let (condition, ticks) = (HSA_SIGNAL_CONDITION_NE, api.ticks(patience));
        // SAFETY: the signal lives as long as `self`.
        let seen = unsafe {
            api.hsa_signal_wait_scacquire(
                self.handle,
                condition,
                value,
                ticks,
                HSA_WAIT_STATE_BLOCKED,
            )
        };
        seen != value
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        if self.lease.may_free() {
            // SAFETY: this owns the signal, and no unfinished packet names it.
            unsafe { self.lease.session.hsa_signal_destroy(self.handle) };
        }
    }
}
