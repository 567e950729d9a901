//! Reads units into batches, in a file's worker or in a helper.

use kernarg_core::Ruzstd;
use kernarg_core::input::{Kernels, PendingUnit, Receipt, WithPreload};

use super::batcher::Batcher;
use super::file_source::FileSource;
use super::files::Input;
use super::protocol::{Object, Report};

pub struct UnitReader {
    pub input: &'static Input,
    zstd: Ruzstd,
    batcher: Batcher,
}

impl UnitReader {
    pub fn new(input: &'static Input, sender: usize) -> Self {
        let mut batcher = Batcher::default();
        batcher.batch.sender = sender;
        Self { input, zstd: Ruzstd::default(), batcher }
    }

    /// Gives `send` each batch that is due.
    pub fn read(
        &mut self,
        unit: PendingUnit<FileSource>,
        mut send: impl FnMut(&Report),
    ) -> Receipt {
        let batcher = &mut self.batcher;
        batcher.batch.read_to = unit.read_to();
        let digest = Kernels::<WithPreload>::apart_from_layouts;
        self.input.read_unit(unit, &mut self.zstd, digest, |object| {
            batcher.add_object(Object { info: object.info, problem: object.problem });
            for (kernel, layout) in object.kernels {
                batcher.add_kernel(kernel, layout);
                // The first kernel goes at once, to be drawn while the rest is read.
                if batcher.kernel_count == 1 || batcher.is_full() {
                    send(&Report::Batch(batcher.take_batch()));
                }
            }
        })
    }

    /// Gives `send` what no batch has had yet.
    pub fn flush(&mut self, send: impl FnOnce(&Report)) {
        let batch = &self.batcher.batch;
        if !batch.objects.is_empty() || !batch.kernels.is_empty() {
            send(&Report::Batch(self.batcher.take_batch()));
        }
    }

    pub fn has_found_a_kernel(&self) -> bool {
        self.batcher.kernel_count > 0
    }
}
