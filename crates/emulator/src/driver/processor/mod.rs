//! The packet processor: takes a queue's packets in order, as a GPU's firmware does.

mod barrier;
mod dispatch;
mod report;

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::RwLockReadGuard;

use super::kfd::{QueueError, packet, queue, signal};
use super::memory::Memory;
use super::queues::Queue;
use super::{Driver, now};
use crate::gpu::{Fault, Host, Mapping};

const SHORTEST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(4);

/// Why a queue stops for good.
enum Halt {
    Fault(Fault),
    Error(QueueError),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

struct Processor<'a> {
    driver: &'a Driver,
    queue: &'a Queue,
    /// Held except while napping and in `should_stop`.
    memory: RefCell<RwLockReadGuard<'a, Memory>>,
}

/// Runs until the queue is destroyed or meets an error.
pub fn serve(driver: &Driver, queue: &Queue) {
    let processor = Processor { driver, queue, memory: RefCell::new(driver.memory.read()) };
    // A bug in the interpreter must not leave the program waiting for ever.
    match panic::catch_unwind(AssertUnwindSafe(|| processor.run())) {
        Ok(Ok(())) => {}
        Ok(Err(halt)) => processor.report(halt),
        Err(_) => processor.report(Halt::Error(QueueError::Trap)),
    }
}

// SAFETY: memory is only unmapped under the write lock, which also changes the generation.
unsafe impl Host for Processor<'_> {
    fn mapping(&self, address: u64) -> Option<Mapping> {
        self.memory.borrow().mapping(address)
    }

    fn generation(&self) -> u64 {
        self.memory.borrow().generation()
    }

    fn interrupt(&self, _event_id: u32) {
        self.driver.events.interrupt(&self.memory.borrow());
    }

    fn should_stop(&self) -> bool {
        RwLockReadGuard::bump(&mut self.memory.borrow_mut());
        self.queue.destroyed.load(SeqCst) || self.driver.evicted.load(SeqCst)
    }
}

impl Processor<'_> {
    fn load_u32(&self, base: u64, offset: u64) -> Result<u32, Fault> {
        self.memory.borrow().load_u32(base.wrapping_add(offset))
    }

    fn load_u64(&self, base: u64, offset: u64) -> Result<u64, Fault> {
        self.memory.borrow().load_u64(base.wrapping_add(offset))
    }

    fn store_u64(&self, base: u64, offset: u64, value: u64) -> Result<(), Fault> {
        self.memory.borrow().writable_u64(base.wrapping_add(offset))?.store(value, SeqCst);
        Ok(())
    }

    /// Nothing tells a process of a store to its own memory, so this polls, ever more slowly.
    fn wait(&self, mut is_ready: impl FnMut() -> Result<bool, Fault>) -> Result<(), Fault> {
        let start = Instant::now();
        while !self.should_stop() {
            if is_ready()? {
                return Ok(());
            }
            let nap = (start.elapsed() / 8).clamp(SHORTEST_NAP, LONGEST_NAP);
            RwLockReadGuard::unlocked(&mut self.memory.borrow_mut(), || thread::park_timeout(nap));
        }
        Err(Fault::Stopped)
    }

    fn run(&self) -> Result<(), Halt> {
        let mut announced = 0;
        for index in 0.. {
            let slot = self.queue.slot(index);
            self.wait(|| {
                // Producers ring out of order, so the value in the doorbell may not be the highest.
                if self.queue.answer_doorbell() {
                    announced = self.load_u64(self.queue.address, queue::WRITE_INDEX)?;
                }
                let is_due = index < announced && !self.queue.suspended.load(SeqCst);
                Ok(is_due && self.load_u32(slot, 0)? as u8 != packet::INVALID)
            })?;
            let start = now();
            self.execute(slot, index)?;
            self.retire(slot, index, start)?;
        }
        Ok(())
    }

    fn execute(&self, slot: u64, index: u64) -> Result<(), Halt> {
        match self.load_u32(slot, 0)?.to_le_bytes() {
            [packet::DISPATCH, ..] => self.dispatch(slot, index),
            [packet::BARRIER_AND, ..] => Ok(self.barrier(slot, true)?),
            [packet::BARRIER_OR, ..] => Ok(self.barrier(slot, false)?),
            [packet::VENDOR, _, packet::VENDOR_BARRIER_VALUE, _] => Ok(self.barrier_value(slot)?),
            // ROCr flushes caches with these, and the emulator has none.
            [packet::VENDOR, _, packet::VENDOR_PM4, _] => Ok(()),
            _ => Err(Halt::Error(QueueError::PacketFormat)),
        }
    }

    fn has_property(&self, property: u32) -> Result<bool, Fault> {
        Ok(self.load_u32(self.queue.address, queue::PROPERTIES)? & property != 0)
    }

    /// Puts `code` in the queue's inactive signal, and waits for the runtime to clear it.
    /// After an error, it never does.
    fn ask_runtime(&self, code: u64) -> Result<(), Fault> {
        let inactive = self.load_u64(self.queue.address, queue::INACTIVE_SIGNAL)?;
        self.wait(|| {
            // A runtime that is destroying the queue has its own value there.
            let memory = self.memory.borrow();
            let value = memory.writable_u64(inactive.wrapping_add(signal::VALUE))?;
            Ok(value.compare_exchange(0, code, SeqCst, SeqCst).is_ok())
        })?;
        self.notify(self.mailbox(inactive)?)?;
        self.wait(|| Ok(self.load_u64(inactive, signal::VALUE)? == 0))
    }

    fn retire(&self, slot: u64, index: u64, start: u64) -> Result<(), Fault> {
        let completion = self.load_u64(slot, packet::COMPLETION)?;
        self.memory.borrow().writable_u32(slot)?.store(packet::INVALID.into(), SeqCst);
        self.store_u64(self.queue.address, queue::READ_INDEX, index + 1)?;
        if completion == 0 {
            return Ok(());
        }
        if self.has_property(queue::PROPERTY_PROFILING)? {
            self.store_u64(completion, signal::START, start)?;
            self.store_u64(completion, signal::END, now())?;
        }
        // The signal may be destroyed as soon as its value changes.
        let mailbox = self.mailbox(completion)?;
        self.memory.borrow().writable_u64(completion + signal::VALUE)?.fetch_sub(1, SeqCst);
        self.notify(mailbox)
    }

    fn mailbox(&self, handle: u64) -> Result<(u64, u32), Fault> {
        Ok((self.load_u64(handle, signal::MAILBOX)?, self.load_u32(handle, signal::EVENT_ID)?))
    }

    fn notify(&self, (mailbox, event_id): (u64, u32)) -> Result<(), Fault> {
        if mailbox != 0 {
            self.store_u64(mailbox, 0, event_id.into())?;
            self.interrupt(event_id);
        }
        Ok(())
    }
}
