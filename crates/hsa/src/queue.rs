//! Launching a kernel and waiting for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fmt, slice};

use kernarg_core::launch::{self, Launch};

use crate::memory::{Allocation, pointer};
use crate::{Device, Error, Kernel, ring::Ring, signal::Signal, sys::*};

/// A fault or a cancellation wakes no waiter, so the wait looks for them this often.
const POLL: Duration = Duration::from_millis(20);
/// The completion signal's value until the GPU subtracts 1.
const RUNNING: i64 = 1;

/// Runs kernels on one GPU, one at a time.
pub struct Queue {
    ring: Ring,
    completion: Signal,
    segment: Allocation,
    device: Device,
}

/// When to give up on a launch. By default, never.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    timeout: Option<Duration>,
    cancel: Option<&'a AtomicBool>,
}

/// A launch that ran to its end.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Completed {
    /// From the dispatch's start to its end, by the GPU's clock.
    pub duration: Duration,
}

impl<'a> Options<'a> {
    /// Gives up with [`Error::TimedOut`] after this long.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Gives up with [`Error::Cancelled`] once another thread or a signal handler sets `flag`.
    pub fn cancel(self, flag: &'a AtomicBool) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    fn check_cancelled(&self) -> Result<(), Error> {
        let is_cancelled = self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed));
        if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl Device {
    /// A queue of your own. Once it is dropped, its place on the GPU goes to the next one.
    pub fn queue(&self) -> Result<Queue, Error> {
        Ok(Queue {
            ring: Ring::new(&self.agent)?,
            completion: Signal::new(self.agent.session)?,
            segment: Allocation::new(&self.agent, self.kernarg_pool, 0)?,
            device: self.clone(),
        })
    }
}

impl Queue {
    /// Packs the kernel's arguments, dispatches it and waits for it to end.
    ///
    /// # Safety
    /// A kernel can write through any pointer, even to the host's memory. With these values and
    /// this geometry it must touch only memory that is meant for it. Until this returns, that
    /// memory must stay allocated, and the host must leave alone what the kernel writes.
    pub unsafe fn launch(
        &mut self,
        kernel: &Kernel,
        launch: &Launch,
        options: Options,
    ) -> Result<Completed, Error> {
        self.check_ready(kernel)?;
        if let Some(field) = launch::needed_services(&kernel.metadata().layout).next() {
            return Err(Error::Unserved(field));
        }
        options.check_cancelled()?;
        let packed = launch::pack(kernel.metadata(), launch, &self.ring.services())?;
        self.fill_segment(&packed.bytes)?;
        let (segment, signal) = (self.segment.address, self.completion.handle.handle);
        let packet = launch::packet(&launch.geometry, &packed, kernel.object, segment, signal);

        self.completion.store(RUNNING);
        // SAFETY: a launch that does not complete stops the queue, so the ring is empty. The code,
        // segment and signal are borrowed through the wait, and never freed if it is given up.
        unsafe { self.ring.submit(&packet) };
        if let Err(error) = self.wait(options) {
            self.ring.abandon();
            return Err(error);
        }
        Ok(Completed { duration: self.dispatch_time()? })
    }

    fn check_ready(&self, kernel: &Kernel) -> Result<(), Error> {
        self.device.agent.session.check_alive()?;
        if self.ring.is_stopped() {
            return Err(Error::QueueStopped);
        }
        if kernel.is_on(&self.device) { Ok(()) } else { Err(Error::WrongDevice) }
    }

    fn fill_segment(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() > self.segment.size {
            let Device { agent, kernarg_pool, .. } = &self.device;
            self.segment = Allocation::new(agent, *kernarg_pool, bytes.len())?;
        }
        let start = pointer(self.segment.address).cast::<u8>();
        // SAFETY: the kernarg pool is the host's memory, and no kernel of this queue is running.
        let pages = unsafe { slice::from_raw_parts_mut(start, self.segment.size) };
        let (segment, rest) = pages.split_at_mut(bytes.len());
        segment.copy_from_slice(bytes);
        // A kernel that reads past its segment must not see an earlier launch's arguments.
        rest.fill(0);
        Ok(())
    }

    fn wait(&self, options: Options) -> Result<(), Error> {
        let start = Instant::now();
        loop {
            let left = options.timeout.map_or(POLL, |limit| limit.saturating_sub(start.elapsed()));
            let has_ended = self.completion.wait_to_leave(RUNNING, left.min(POLL));
            self.device.agent.session.check_alive()?;
            self.ring.check()?;
            if has_ended {
                return Ok(());
            }
            options.check_cancelled()?;
            if let Some(limit) = options.timeout.filter(|&limit| start.elapsed() >= limit) {
                return Err(Error::TimedOut(limit));
            }
        }
    }

    fn dispatch_time(&self) -> Result<Duration, Error> {
        let (api, gpu) = (self.device.agent.session, self.device.agent.handle);
        let mut time = hsa_amd_profiling_dispatch_time_t::default();
        // SAFETY: the signal has completed a dispatch on this GPU, on a queue with timing on.
        api.check("time the dispatch", unsafe {
            api.hsa_amd_profiling_get_dispatch_time(gpu, self.completion.handle, &mut time)
        })?;
        Ok(api.duration(time.end.saturating_sub(time.start)))
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", &self.device.name)
            .field("is_stopped", &self.ring.is_stopped())
            .finish_non_exhaustive()
    }
}
