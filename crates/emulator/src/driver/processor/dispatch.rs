//! Packets that run a kernel.

use super::{Halt, Processor};
use crate::driver::capture;
use crate::driver::kfd::{descriptor, packet, queue};
use crate::driver::settings::SETTINGS;
use crate::gpu::{self, Defects, Dispatch, Fault, PacketError};

impl Processor<'_> {
    pub(super) fn dispatch(&self, slot: u64, index: u64) -> Result<(), Halt> {
        let mut defects = Defects::default();
        if !self.is_runtime_copy(slot) {
            if let Some(path) = &SETTINGS.capture {
                capture::append(path, &self.memory.borrow(), slot);
            }
            if let Some(error) = SETTINGS.queue_error {
                return Err(Halt::Error(error));
            }
            defects = SETTINGS.defects;
        }
        self.acquire_scratch(slot)?;
        let queue_address = self.queue.address;
        let dispatch =
            Dispatch { packet_address: slot, queue_address, dispatch_id: index, defects };
        gpu::run(SETTINGS.model.chip, &dispatch, self)?;
        Ok(self.release_scratch()?)
    }

    /// ROCr's copy and fill kernels declare no segment, and follow a header of 256 bytes.
    fn is_runtime_copy(&self, slot: u64) -> bool {
        self.load_u64(slot, packet::KERNEL_OBJECT).is_ok_and(|kernel| {
            self.load_u32(kernel, descriptor::KERNARG_SIZE) == Ok(0)
                && self.load_u64(kernel, descriptor::ENTRY) == Ok(256)
        })
    }

    /// The chip keeps private memory itself, but the runtime decides how much a queue may have.
    fn acquire_scratch(&self, slot: u64) -> Result<(), Fault> {
        let needed = self.load_u32(slot, packet::PRIVATE_SIZE)?;
        if needed == 0 {
            return Ok(());
        }
        // The chip reports a bad kernel object.
        let kernel = self.load_u64(slot, packet::KERNEL_OBJECT)?;
        let properties = self.load_u32(kernel, descriptor::PROPERTIES).unwrap_or(0);
        let lanes = gpu::lanes(SETTINGS.model.chip, properties);
        // The queue counts it for a wave of 64 lanes.
        let granted = self.load_u32(self.queue.address, queue::SCRATCH_PER_LANE)?;
        if granted.saturating_mul(64 / lanes) >= needed {
            return Ok(());
        }
        // The runtime divides by these sizes.
        let workgroup = self.memory.borrow().load_bytes(slot + packet::WORKGROUP, 6)?;
        if workgroup.chunks(2).any(|size| size == [0, 0]) {
            return Err(Fault::Packet(PacketError::WorkgroupSize));
        }
        self.ask_runtime(if lanes == 32 { queue::NEED_WAVE32_SCRATCH } else { queue::NEED_SCRATCH })
    }

    fn release_scratch(&self) -> Result<(), Fault> {
        if self.has_property(queue::PROPERTY_SCRATCH_ONCE)? {
            self.ask_runtime(queue::RECLAIM_SCRATCH)?;
            self.wait(|| Ok(!self.has_property(queue::PROPERTY_SCRATCH_ONCE)?))?;
        }
        Ok(())
    }
}
