//! One packet, from the doorbell to its end.

use std::time::{Duration, Instant};

use kernarg_core::launch::PACKET_SIZE;

use crate::{Device, Error, Options, ring::Ring, signal::Signal};

/// A fault or a cancellation wakes no waiter, so the wait looks for them this often.
const POLL: Duration = Duration::from_millis(20);
/// The completion signal's value until the GPU subtracts 1.
const RUNNING: i64 = 1;

pub struct Dispatch<'a> {
    pub ring: &'a mut Ring,
    pub completion: &'a Signal,
    pub device: &'a Device,
    pub options: Options<'a>,
}

impl Dispatch<'_> {
    /// Runs the packet to its end, or stops the queue. It is cancelled once `has_failed`.
    ///
    /// # Safety
    /// The packet names `completion`, and all that it names is valid through this call.
    pub unsafe fn run(
        &mut self,
        packet: &[u8; PACKET_SIZE],
        has_failed: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        self.completion.store(RUNNING);
        // SAFETY: a launch that does not complete stops the queue, so the ring is empty. What the
        // packet names is never freed if the wait is given up.
        unsafe { self.ring.submit(packet) };
        self.wait(has_failed).inspect_err(|_| self.ring.abandon())
    }

    fn wait(&self, has_failed: &dyn Fn() -> bool) -> Result<(), Error> {
        let (start, timeout) = (Instant::now(), self.options.timeout);
        loop {
            let left = timeout.map_or(POLL, |limit| limit.saturating_sub(start.elapsed()));
            let has_ended = self.completion.wait_to_leave(RUNNING, left.min(POLL));
            self.device.agent.session.check_alive()?;
            self.ring.check()?;
            if has_ended {
                return Ok(());
            }
            if has_failed() {
                return Err(Error::Cancelled);
            }
            self.options.check_cancelled()?;
            if let Some(limit) = timeout.filter(|&limit| start.elapsed() >= limit) {
                return Err(Error::TimedOut(limit));
            }
        }
    }
}
