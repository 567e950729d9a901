//! A queue's hostcall buffer, and the thread that listens to it while a kernel runs.

mod functions;
pub mod heap;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::{ops::RangeInclusive, time::Duration};
use std::{panic, slice, thread};

use kernarg_core::launch::hostcall::{self, Buffer, Server};
use kernarg_core::launch::printf::{self, Printed, Stream};

use crate::memory::{Allocation, pointer};
use crate::{Device, Error, Options, signal::Signal};
pub use functions::Functions;

/// How long the listener sleeps: the least after an answer, and twice as long each time in vain.
type Naps = RangeInclusive<Duration>;
/// The doorbell wakes the listener. This bounds its sleep only if a kernel has spoilt the doorbell.
const STACKS_NAPS: Naps = Duration::from_secs(1)..=Duration::from_secs(1);
/// A wave does not ring within microseconds of another, even one of another queue.
const PHASES_NAPS: Naps = Duration::from_micros(50)..=Duration::from_millis(20);
/// Waves count the doorbell up from 0, so this is always a change.
const STOP: i64 = i64::MIN;

pub struct Channel {
    pages: Allocation,
    words: usize,
    doorbell: Signal,
}

/// What a kernel can ask for during one launch.
pub struct Host<'a> {
    pub device: &'a Device,
    pub functions: &'a Functions,
    pub options: Options<'a>,
}

impl Channel {
    pub fn new(device: &Device) -> Result<Self, Error> {
        if !device.has_host_atomics {
            return Err(Error::NoAtomics);
        }
        let waves = device.compute_units as usize * device.waves_per_compute_unit as usize;
        let words = Buffer::words_for(waves);
        // The kernarg pool is fine-grained, so each side sees the other's writes at once.
        let pages = Allocation::new(&device.agent, device.kernarg_pool, words * size_of::<u64>())?;
        Ok(Self { pages, words, doorbell: Signal::new(device.agent.session)? })
    }

    pub fn address(&self) -> u64 {
        self.pages.address
    }

    /// Serves the buffer for as long as `dispatch` runs, which is passed a test of whether serving
    /// has failed, and must then give up with `Cancelled`.
    pub fn serve_during(
        &self,
        host: Host,
        has_phases: bool,
        dispatch: impl FnOnce(&dyn Fn() -> bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let start = pointer(self.pages.address).cast::<AtomicU64>();
        // SAFETY: the pages are the host's, aligned and this long, and are used only as atomics.
        let words = unsafe { slice::from_raw_parts(start, self.words) };
        // Laid out afresh, so that no kernel inherits what another left there.
        let doorbell = self.doorbell.handle.handle;
        let claims = has_phases.then(|| host.device.allocate(Buffer::claims_size(self.words)));
        let claims = claims.transpose()?;
        let (buffer, naps) = match &claims {
            Some(claims) => (Buffer::with_phases(words, doorbell, claims.address()), PHASES_NAPS),
            None => (Buffer::new(words, doorbell), STACKS_NAPS),
        };
        // Only a wave that takes stacks for phases changes this, so no slow kernel is suspected.
        let kind = self.doorbell.kind();
        let needs_phases = Cell::new(false);
        self.doorbell.store(0);
        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            let listener = thread::Builder::new()
                .name("hostcall".into())
                .spawn_scoped(scope, || self.listen(Server::new(buffer), host, naps, &is_over))
                .map_err(|error| Error::NoListener(error.to_string()))?;
            let outcome = dispatch(&|| {
                needs_phases.set(!has_phases && self.doorbell.kind() != kind);
                needs_phases.get() || listener.is_finished()
            });
            is_over.store(true, SeqCst);
            self.doorbell.store(STOP);
            let served = listener.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
            match outcome {
                Err(Error::Cancelled) if needs_phases.get() => Err(Error::NeedsPhases),
                Ok(()) | Err(Error::Cancelled) => served.and(outcome),
                // A closed pipe must not hide a fault or a time-out.
                Err(_) => outcome,
            }
        })
    }

    /// The last pass comes after the kernel has ended, for what was sent just before a fault.
    fn listen(
        &self,
        mut server: Server,
        mut host: Host,
        naps: Naps,
        is_over: &AtomicBool,
    ) -> Result<(), Error> {
        let mut nap = *naps.start();
        loop {
            let rings = self.doorbell.load();
            let is_last = is_over.load(SeqCst);
            let answered = server.answered();
            server.serve(&mut host)?;
            if is_last {
                return Ok(());
            }
            let was_idle = server.answered() == answered;
            nap = if was_idle { (2 * nap).min(*naps.end()) } else { *naps.start() };
            self.doorbell.wait_to_leave(rings, nap);
        }
    }
}

impl hostcall::Host for Host<'_> {
    type Error = Error;

    fn format(&mut self, message: &[u64]) -> Result<Printed, printf::Error> {
        crate::printf::message(message)
    }

    fn print(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Error> {
        self.options.print(stream, bytes)
    }

    fn allocate(&mut self, size: u64, align: u64) -> Option<u64> {
        heap::allocate(self.device, size, align)
    }

    fn free(&mut self, address: u64) -> bool {
        heap::free(self.device, address)
    }

    fn call(&mut self, function: u64, inputs: [u64; 7]) -> Result<Option<[u64; 2]>, Error> {
        self.functions.call(function, inputs)
    }
}
