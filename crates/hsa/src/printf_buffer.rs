//! Buffered printf. The buffer is the host's memory, so it can be read even after a fault.
//!
//! It is coarse-grained, because waves reserve their records with an atomic, and a link without
//! PCIe atomics would lose it. The packet's fences pass the buffer between the host and the GPU.

use std::slice;
use std::sync::atomic::{AtomicU32, Ordering};

use kernarg_core::launch::printf::{Buffer, Records};

use crate::memory::{Allocation, pointer};
use crate::{Device, Error, Kernel, Options, printf::write_number};

/// A queue's printf buffer. It has no memory until a kernel lists the slot.
#[derive(Default)]
pub struct PrintfBuffer {
    pages: Option<Allocation>,
    /// Its size for the launch under way, if that has one.
    in_use: Option<Buffer>,
    pub has_overflowed: bool,
}

impl PrintfBuffer {
    /// Forgets the last launch.
    pub fn reset(&mut self) {
        (self.in_use, self.has_overflowed) = (None, false);
    }

    /// Empties the buffer and gives its address. No kernel of the queue is running.
    pub fn prepare(&mut self, device: &Device, options: Options) -> Result<u64, Error> {
        let buffer = options.printf_buffer.map_or(Ok(Buffer::default()), Buffer::new)?;
        let size = buffer.dwords() * size_of::<u32>();
        let pages = match self.pages.take().filter(|pages| pages.size >= size) {
            Some(pages) => pages,
            None => Allocation::new(&device.agent, device.coarse_host_pool, size)?,
        };
        let address = self.pages.insert(pages).address;
        // SAFETY: the pages are the host's memory and large enough, and nothing else uses them.
        buffer
            .clear(unsafe { slice::from_raw_parts_mut(pointer(address).cast(), buffer.dwords()) });
        self.in_use = Some(buffer);
        Ok(address)
    }

    /// Prints what the launch left, however it ended. Its own error comes before any met here.
    pub fn print_after(
        &mut self,
        outcome: Result<(), Error>,
        kernel: &Kernel,
        options: Options,
    ) -> Result<(), Error> {
        let Some(records) = self.take_records() else { return outcome };
        self.has_overflowed = records.has_overflowed();
        let has_finished = outcome.is_ok();
        let mut outcome = outcome;
        for call in records.print(kernel.printf_formats(), has_finished, write_number) {
            if has_finished {
                options.check_cancelled()?;
            }
            match call.map(|printed| options.print(printed.stream, &printed.bytes)) {
                Ok(Ok(())) => {}
                Ok(refused) => return outcome.and(refused),
                Err(error) => outcome = outcome.and(Err(error.into())),
            }
        }
        outcome
    }

    fn take_records(&mut self) -> Option<Records> {
        let (buffer, start) = (self.in_use.take()?, pointer(self.pages.as_ref()?.address));
        // SAFETY: `prepare` filled this many dwords. They are read as atomics, since a kernel that
        // was given up may still write them.
        let dwords: &[AtomicU32] = unsafe { slice::from_raw_parts(start.cast(), buffer.dwords()) };
        Some(buffer.read(|index| dwords[index].load(Ordering::Relaxed)))
    }
}
