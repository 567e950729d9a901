//! The requests that `/dev/kfd` takes.

use std::ffi::c_void;
use std::time::Duration;
use std::{io, slice};

use super::kfd::{self, request};
use super::settings::SETTINGS;
use super::{Driver, GPU_ID, errno, now};
use crate::gpu::{LDS_APERTURE, SCRATCH_APERTURE};

impl Driver {
    /// # Safety
    ///
    /// `argument` points to the struct that `kfd_ioctl.h` gives for `number`.
    pub unsafe fn ioctl(&'static self, number: u8, argument: *mut c_void) -> io::Result<()> {
        macro_rules! argument {
            () => {
                // SAFETY: the caller's promise.
                unsafe { &mut *argument.cast() }
            };
        }
        let first_word = || *(argument!() as &mut u32);
        match number {
            request::GET_VERSION => *argument!() = SETTINGS.interface,
            request::GET_CLOCK_COUNTERS => *argument!() = clock_counters(),
            request::GET_PROCESS_APERTURES_NEW => describe_apertures(argument!()),
            request::SET_XNACK_MODE => keep_xnack_off(argument!())?,
            request::AVAILABLE_MEMORY => *argument!() = self.memory.read().available(),
            request::ALLOC_MEMORY_OF_GPU => {
                self.memory.write().allocate(&self.backing, argument!())?
            }
            request::FREE_MEMORY_OF_GPU => self.memory.write().free(*(argument!() as &mut u64))?,
            request::MAP_MEMORY_TO_GPU => self.set_mapped(argument!(), true)?,
            request::UNMAP_MEMORY_FROM_GPU => self.set_mapped(argument!(), false)?,
            request::CREATE_QUEUE => self.queues.create(self, argument!())?,
            request::UPDATE_QUEUE => self.queues.update(argument!())?,
            request::DESTROY_QUEUE => self.queues.destroy(first_word())?,
            request::CREATE_EVENT => self.events.create(&self.memory.read(), argument!())?,
            request::DESTROY_EVENT => self.events.destroy(first_word())?,
            request::SET_EVENT => self.events.set(first_word())?,
            request::RESET_EVENT => self.events.reset(first_word())?,
            request::WAIT_EVENTS => self.wait_for_events(argument!())?,
            request::ACQUIRE_VM
            | request::GET_TILE_CONFIG
            | request::SET_CU_MASK
            | request::SET_MEMORY_POLICY
            | request::SET_SCRATCH_BACKING_VA
            | request::SET_TRAP_HANDLER => {}
            _ => return Err(errno(libc::EINVAL)),
        }
        Ok(())
    }

    fn set_mapped(&self, request: &mut kfd::MapMemory, is_mapped: bool) -> io::Result<()> {
        let mut memory = self.memory.write();
        if is_mapped { memory.map(request.handle) } else { memory.unmap(request.handle) }?;
        request.succeeded = request.devices;
        Ok(())
    }

    fn wait_for_events(&self, request: &mut kfd::WaitEvents) -> io::Result<()> {
        if request.events.is_null() {
            return Err(errno(libc::EFAULT));
        }
        // SAFETY: the request comes with this many events.
        let events = unsafe { slice::from_raw_parts_mut(request.events, request.count as usize) };
        let timeout = Duration::from_millis(request.timeout_ms.into());
        let in_time = self.events.wait(events, request.wait_for_all != 0, timeout)?;
        request.result = if in_time { kfd::WAIT_COMPLETE } else { kfd::WAIT_TIMEOUT };
        Ok(())
    }
}

fn clock_counters() -> kfd::ClockCounters {
    let time = now();
    kfd::ClockCounters { gpu: time, cpu: time, system: time, system_frequency: 1_000_000_000 }
}

fn describe_apertures(request: &mut kfd::GetApertures) {
    let four_gibibytes = |base| [base, base + u64::from(u32::MAX)];
    let apertures = kfd::Apertures {
        lds: four_gibibytes(LDS_APERTURE),
        scratch: four_gibibytes(SCRATCH_APERTURE),
        global: [1 << 24, (1 << 47) - 1],
        gpu_id: GPU_ID,
    };
    if request.count > 0 {
        // SAFETY: the request comes with room for `count` entries.
        unsafe { request.apertures.write(apertures) };
    }
    request.count = 1;
}

/// A negative mode only asks. The chip cannot retry after a fault.
fn keep_xnack_off(mode: &mut i32) -> io::Result<()> {
    if *mode > 0 {
        return Err(errno(libc::EPERM));
    }
    *mode = 0;
    Ok(())
}
