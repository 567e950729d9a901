//! The runtime's queue: a ring of packets, a doorbell and an error callback.

use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::{ffi::c_void, mem, ptr, thread, time::Duration};

use kernarg_core::launch::{PACKET_SIZE, Services};

use crate::session::{self, Lease};
use crate::{Error, agent::Agent, sys::*};

const STOP_PATIENCE: Duration = Duration::from_secs(1);

pub struct Ring {
    lease: Lease,
    queue: *mut hsa_queue_t,
    /// The status that the callback got, or success.
    error: Arc<AtomicU32>,
    is_stopped: bool,
}

// SAFETY: an HSA queue is tied to no thread.
unsafe impl Send for Ring {}
// SAFETY: through `&self`, only an atomic and fields that never change are read.
unsafe impl Sync for Ring {}

impl Ring {
    pub fn new(gpu: &Agent) -> Result<Self, Error> {
        let api = &gpu.session;
        api.check_alive()?;
        // SAFETY: this property is a `u32`.
        let size: u32 = unsafe { gpu.get(HSA_AGENT_INFO_QUEUE_MIN_SIZE) }?;
        let error = Arc::new(AtomicU32::new(HSA_STATUS_SUCCESS));
        let data = Arc::as_ptr(&error).cast_mut().cast();
        let (kind, unknown, mut queue) = (HSA_QUEUE_TYPE_MULTI, u32::MAX, ptr::null_mut());
        // SAFETY: `data` is what `on_error` expects, and `drop` keeps it as long as the queue.
        api.check("create a queue", unsafe {
            let on_error = Some(on_error as _);
            api.hsa_queue_create(
                gpu.handle, size, kind, on_error, data, unknown, unknown, &mut queue,
            )
        })?;
        let ring = Self { lease: Lease::new(api), queue, error, is_stopped: false };
        // SAFETY: the queue was just created.
        api.check("turn on timing", unsafe {
            api.hsa_amd_profiling_set_profiler_enabled(queue, 1)
        })?;
        Ok(ring)
    }

    /// The implicit values that come from the queue.
    pub fn services(&self) -> Services {
        let queue = self.queue.cast::<amd_queue_t>();
        let mut services = Services::default();
        services.queue = queue.addr() as u64;
        // SAFETY: each of ROCr's queues is an `amd_queue_t`, and these fields never change.
        unsafe {
            services.private_base = (*queue).private_segment_aperture_base_hi;
            services.shared_base = (*queue).group_segment_aperture_base_hi;
        }
        services
    }

    /// # Safety
    /// Every earlier packet has completed, so the ring has room. What the packet names is valid
    /// until it completes too.
    pub unsafe fn submit(&mut self, packet: &[u8; PACKET_SIZE]) {
        let api = &self.lease.session;
        let (header, body) =
            packet.split_first_chunk().expect("a packet is longer than its header");
        // SAFETY: the slot is in the ring, aligned and free. The GPU ignores it until the header is
        // valid, so the header goes last, in one release store.
        unsafe {
            let hsa_queue_t { base_address, size, doorbell_signal, .. } = *self.queue;
            let id = api.hsa_queue_add_write_index_screlease(self.queue, 1);
            let slot = base_address.cast::<u8>().add((id % u64::from(size)) as usize * PACKET_SIZE);
            ptr::copy_nonoverlapping(body.as_ptr(), slot.add(header.len()), body.len());
            AtomicU32::from_ptr(slot.cast()).store(u32::from_ne_bytes(*header), Ordering::Release);
            api.hsa_signal_store_screlease(doorbell_signal, id.cast_signed());
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        match self.error.load(Ordering::Acquire) {
            HSA_STATUS_SUCCESS => Ok(()),
            code => Err(Error::Queue(self.lease.session.status(code))),
        }
    }

    /// Gives up on what the queue is running, and asks the driver to take it off the GPU.
    pub fn abandon(&mut self) {
        session::abandon_dispatch();
        self.stop();
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Only for a queue that may not be freed. The driver blocks on waves that it cannot preempt,
    /// so another thread makes the call, and is left to it if it takes long.
    fn stop(&mut self) {
        if mem::replace(&mut self.is_stopped, true) {
            return;
        }
        let (api, queue) = (self.lease.session.clone(), AtomicPtr::new(self.queue));
        let (running, ended) = mpsc::channel::<()>();
        // Without a thread the kernel runs on, which is safe: nothing is freed under it.
        _ = thread::Builder::new().spawn(move || {
            // SAFETY: a queue that may not be freed lives until the process ends.
            unsafe { api.hsa_queue_inactivate(queue.into_inner()) };
            drop(running);
        });
        _ = ended.recv_timeout(STOP_PATIENCE);
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        if self.lease.may_free() {
            // SAFETY: this owns the queue, which is idle. No callback runs once this returns.
            unsafe { self.lease.session.hsa_queue_destroy(self.queue) };
        } else {
            // Destroying a queue that faulted waits for ever, on a handler that ROCr has dropped.
            // Stopping it still gives the hardware's slot back.
            self.stop();
            mem::forget(self.error.clone());
        }
    }
}

unsafe extern "C" fn on_error(code: hsa_status_t, _: *mut hsa_queue_t, error: *mut c_void) {
    // SAFETY: this is the ring's `error`, which outlives the queue.
    unsafe { &*error.cast::<AtomicU32>() }.store(code, Ordering::Release);
}
