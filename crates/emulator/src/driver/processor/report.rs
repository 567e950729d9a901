//! Tells the runtime why a queue stopped.

use std::sync::atomic::Ordering::SeqCst;

use super::{Halt, Processor};
use crate::driver::kfd::QueueError;
use crate::driver::say;
use crate::gpu::{Fault, Host, PacketError};

impl Processor<'_> {
    pub(super) fn report(&self, halt: Halt) {
        let error = match halt {
            Halt::Error(error) => error,
            Halt::Fault(Fault::Stopped) => return,
            Halt::Fault(fault) => {
                say(&fault);
                match fault {
                    Fault::Memory { address, is_write } => return self.evict(address, is_write),
                    other => queue_error(&other),
                }
            }
        };
        // This only fails once the queue is gone, and then nobody is left to tell.
        let _ = self.ask_runtime(error as u64);
    }

    fn evict(&self, address: u64, is_write: bool) {
        let read_only = is_write && self.mapping(address).is_some_and(|mapping| !mapping.writable);
        self.driver.evicted.store(true, SeqCst);
        self.driver.events.report_fault(address, read_only);
    }
}

fn queue_error(fault: &Fault) -> QueueError {
    match fault {
        Fault::Aperture { .. } => QueueError::Aperture,
        Fault::UnknownInstruction { .. } => QueueError::IllegalInstruction,
        Fault::Packet(PacketError::Dimensions) => QueueError::Dimensions,
        Fault::Packet(PacketError::WorkgroupSize) => QueueError::WorkgroupSize,
        Fault::Packet(PacketError::KernelObject) => QueueError::KernelObject,
        Fault::Packet(_) => QueueError::GroupSegmentSize,
        _ => QueueError::Trap,
    }
}
