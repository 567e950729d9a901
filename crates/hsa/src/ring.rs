//! The runtime's queue: a ring of packets, a doorbell and an error callback.

use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::{ffi::c_void, mem, ptr, thread, time::Duration};

use kernarg_core::launch::{PACKET_SIZE, Services};

use crate::{Error, agent::Agent, session, sys::*};

const STOP_PATIENCE: Duration = Duration::from_secs(1);

/// The sole use of one of the runtime's queues. On drop, that is destroyed where `teardown` allows
/// it, and goes to the next ring of its GPU elsewhere.
///
/// One that was stopped is left as it is. Its waves may still use its scratch memory, and after a
/// memory fault `hsa_queue_destroy` waits on a handler that ROCr has dropped.
pub struct Ring {
    gpu: Agent,
    queue: *mut hsa_queue_t,
    /// The status that the callback got, or success. It is freed only with the queue.
    error: Arc<AtomicU32>,
    is_stopped: bool,
}

// SAFETY: an HSA queue is tied to no thread.
unsafe impl Send for Ring {}
// SAFETY: through `&self`, only an atomic and fields that never change are read.
unsafe impl Sync for Ring {}

fn idle_rings() -> MutexGuard<'static, Vec<Ring>> {
    static IDLE: Mutex<Vec<Ring>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ring {
    pub fn new(gpu: &Agent) -> Result<Self, Error> {
        gpu.session.check_alive()?;
        let idle = idle_rings().extract_if(.., |ring| ring.gpu == *gpu).next();
        idle.map_or_else(|| Self::create(gpu), Ok)
    }

    fn create(gpu: &Agent) -> Result<Self, Error> {
        let api = gpu.session;
        // SAFETY: this property is a `u32`.
        let size: u32 = unsafe { gpu.get(HSA_AGENT_INFO_QUEUE_MIN_SIZE) }?;
        let error = Arc::new(AtomicU32::new(HSA_STATUS_SUCCESS));
        let (callback, data) = (Some(on_error as _), error.as_ptr().cast());
        let (kind, any, mut queue) = (HSA_QUEUE_TYPE_MULTI, u32::MAX, ptr::null_mut());
        // SAFETY: `data` is what `on_error` expects, and the ring keeps it for the queue.
        api.check("create a queue", unsafe {
            api.hsa_queue_create(gpu.handle, size, kind, callback, data, any, any, &mut queue)
        })?;
        let ring = Self { gpu: gpu.clone(), queue, error, is_stopped: false };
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
        let api = self.gpu.session;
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
            code => Err(Error::Queue(self.gpu.session.status(code))),
        }
    }

    /// Gives up on what the queue is running, and asks the driver to take it off the GPU. That
    /// blocks on waves that cannot be preempted, so another thread asks, and is left to it if slow.
    pub fn abandon(&mut self) {
        session::abandon_dispatch();
        self.is_stopped = true;
        let (api, queue) = (self.gpu.session, AtomicPtr::new(self.queue));
        let (running, ended) = mpsc::channel::<()>();
        // Without a thread the kernel runs on, which is safe: nothing is freed under it.
        _ = thread::Builder::new().spawn(move || {
            // SAFETY: a stopped queue is never destroyed, nor the runtime shut down after it.
            unsafe { api.hsa_queue_inactivate(queue.into_inner()) };
            drop(running);
        });
        _ = ended.recv_timeout(STOP_PATIENCE);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        let api = self.gpu.session;
        if self.is_stopped || api.check_alive().is_err() {
            mem::forget(self.error.clone());
        } else if api.can_tear_down {
            // SAFETY: every packet has completed, and the callback is not called once this returns.
            unsafe { api.hsa_queue_destroy(self.queue) };
        } else {
            idle_rings().push(Self { gpu: self.gpu.clone(), error: self.error.clone(), ..*self });
        }
    }
}

unsafe extern "C" fn on_error(code: hsa_status_t, _: *mut hsa_queue_t, error: *mut c_void) {
    // SAFETY: this is the ring's `error`, which outlives the queue.
    unsafe { AtomicU32::from_ptr(error.cast()) }.store(code, Ordering::Release);
}
