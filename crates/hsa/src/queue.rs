//! Launching a kernel and waiting for it.

use std::time::Duration;
use std::{fmt, slice};

use kernarg_core::abi::Hidden;
use kernarg_core::launch::{self, Hostcall, Launch, Services};

use crate::dispatch::Dispatch;
use crate::hostcall::{Channel, Functions, Host, heap};
use crate::memory::{Allocation, pointer};
use crate::printf_buffer::PrintfBuffer;
use crate::session::FaultWatch;
use crate::{Device, Error, Kernel, Options, Protocol, ring::Ring, signal::Signal, sys::*};

/// Runs kernels on one GPU, one at a time.
pub struct Queue {
    ring: Ring,
    completion: Signal,
    segment: Allocation,
    /// Made for the first kernel that needs it: on a large GPU it takes tens of megabytes.
    hostcall: Option<Channel>,
    functions: Functions,
    printf: PrintfBuffer,
    device: Device,
    _faults: FaultWatch,
}

/// A launch that ran to its end.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Completed {
    /// From the dispatch's start to its end, by the GPU's clock.
    pub duration: Duration,
}

impl Device {
    /// A queue of your own.
    pub fn queue(&self) -> Result<Queue, Error> {
        Ok(Queue {
            ring: Ring::new(&self.agent)?,
            completion: Signal::new(self.agent.session)?,
            segment: Allocation::new(&self.agent, self.kernarg_pool, 0)?,
            hostcall: None,
            functions: Functions::default(),
            printf: PrintfBuffer::default(),
            device: self.clone(),
            _faults: FaultWatch::start(),
        })
    }
}

impl Queue {
    /// Lets this queue's kernels call `function` through `__ockl_call_host_function`, and gives the
    /// address to pass them. It runs on the listener thread, once for each calling work-item.
    pub fn register(&mut self, function: impl FnMut([u64; 7]) -> [u64; 2] + Send + 'static) -> u64 {
        self.functions.register(Box::new(function))
    }

    /// Packs the kernel's arguments, dispatches it and waits for it to end.
    /// A module's constructors run before its first launch, each with the same `options`.
    ///
    /// A kernel that uses grid sync or declares clusters is refused with [`Error::Launch`].
    ///
    /// # Safety
    /// A kernel can write through any pointer, even to the host's memory. With these values and
    /// this geometry it must touch only memory that is meant for it. Until this returns, that
    /// memory must stay allocated, and the host must leave alone what the kernel writes. The same
    /// goes for the module's constructors and destructors.
    pub unsafe fn launch(
        &mut self,
        kernel: &Kernel,
        launch: &Launch,
        options: Options,
    ) -> Result<Completed, Error> {
        self.printf.reset();
        self.check_ready(kernel)?;
        options.check_cancelled()?;
        if let Some(lifetime) = kernel.module().lifetime() {
            // SAFETY: the caller vouches for the constructors too.
            unsafe { lifetime.begin(self, kernel, launch, options) }?;
        }
        let services = self.services(kernel, launch, options)?;
        let packed = launch::pack(kernel.metadata(), launch, &services)?;
        self.fill_segment(&packed.bytes)?;
        let (segment, signal) = (self.segment.address, self.completion.handle.handle);
        let packet = launch::packet(&launch.geometry, &packed, kernel.object, segment, signal);

        let Self { ring, completion, functions, device, .. } = self;
        let mut dispatch = Dispatch { ring, completion, device, options };
        // SAFETY: the code, segment and signal that the packet names are borrowed through the call.
        let mut run = |has_failed: &dyn Fn() -> bool| unsafe { dispatch.run(&packet, has_failed) };
        let has_phases = launch.hostcall == Hostcall::Phases
            || kernel.module().hostcall_protocol() == Protocol::Phases;
        let outcome = match self.hostcall.as_ref().filter(|_| services.hostcall != 0) {
            Some(channel) => {
                channel.serve_during(Host { device, functions, options }, has_phases, run)
            }
            None => run(&|| false),
        };
        self.printf.print_after(outcome, kernel, options)?;
        Ok(Completed { duration: self.dispatch_time()? })
    }

    /// Whether the last launch, finished or not, lost output to a full printf buffer.
    pub fn has_printf_overflowed(&self) -> bool {
        self.printf.has_overflowed
    }

    /// Sets up what the kernel's implicit fields point at.
    fn services(
        &mut self,
        kernel: &Kernel,
        launch: &Launch,
        options: Options,
    ) -> Result<Services, Error> {
        let (layout, mut services) = (&kernel.metadata().layout, self.ring.services());
        if layout.find(Hidden::PrintfBuffer).is_some() {
            services.printf = self.printf.prepare(&self.device, options)?;
        }
        if launch.hostcall.is_served(layout) {
            let channel = self.hostcall.take().map_or_else(|| Channel::new(&self.device), Ok)?;
            services.hostcall = self.hostcall.insert(channel).address();
        }
        if layout.find(Hidden::HeapV1).is_some() {
            services.heap = heap::state(&self.device)?;
        }
        Ok(services)
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn check_ready(&self, kernel: &Kernel) -> Result<(), Error> {
        self.device.agent.session.check_alive()?;
        if self.ring.is_stopped() {
            return Err(Error::QueueStopped);
        }
        kernel.check_launchable()?;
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
