//! Finds each kernel's descriptor, and what it adds to the metadata.

use alloc::{vec, vec::Vec};

use super::{Body, CodeObject};
use crate::check::Conflicts;
use crate::elf::Elf;
use crate::metadata::{self, msgpack::Cursor};
use crate::{Descriptor, Kernel, Preload, target};

impl CodeObject<'_> {
    /// Fills in each kernel's preload. It stays unknown where the descriptor cannot be found.
    pub fn load_preload(&self, kernels: &mut [Kernel]) {
        // Most processors never preload, so their symbols need not be read.
        let descriptors = if self.may_preload() { self.descriptors(kernels) } else { Vec::new() };
        self.set_preload(kernels, &descriptors);
    }

    /// [`load_preload`](Self::load_preload), and where each descriptor contradicts the metadata.
    pub fn load_descriptors(&self, kernels: &mut [Kernel]) {
        self.hold_against_descriptors(kernels);
    }

    /// Gives the descriptors that it found.
    pub(super) fn hold_against_descriptors(
        &self,
        kernels: &mut [Kernel],
    ) -> Vec<Option<Descriptor>> {
        let (descriptors, missing) = self.find_descriptors(kernels);
        self.set_preload(kernels, &descriptors);
        let mut sgpr_counts = hashbrown::HashMap::new();
        if kernels.iter().any(|kernel| kernel.layout.preload.is_some_and(|it| it.dwords > 0)) {
            // `kernels` reports a fault; a count that it hides stays unknown.
            let _ = self.each_document(&mut |bytes, offset| {
                metadata::read_sgpr_counts(Cursor::new(bytes, offset), &mut sgpr_counts)
            });
        }
        for ((kernel, descriptor), is_missing) in kernels.iter_mut().zip(&descriptors).zip(missing)
        {
            kernel.conflicts.is_missing = is_missing;
            let Some(descriptor) = descriptor else { continue };
            let sgpr_count = kernel.symbol.as_ref().and_then(|symbol| sgpr_counts.get(symbol));
            kernel.conflicts = Conflicts::new(kernel, descriptor, sgpr_count.copied());
        }
        descriptors
    }

    fn may_preload(&self) -> bool {
        self.info.version != Some(2) && self.info.target.as_deref().is_none_or(target::may_preload)
    }

    /// Where the processor cannot preload, those bits of a descriptor are reserved.
    fn set_preload(&self, kernels: &mut [Kernel], descriptors: &[Option<Descriptor>]) {
        if self.may_preload() {
            for (kernel, descriptor) in kernels.iter_mut().zip(descriptors) {
                kernel.layout.preload = descriptor.as_ref().map(Descriptor::preload);
            }
        } else {
            kernels.iter_mut().for_each(|kernel| kernel.layout.preload = Some(Preload::NONE));
        }
    }

    /// The descriptor that each kernel's symbol names.
    pub fn descriptors(&self, kernels: &[Kernel]) -> Vec<Option<Descriptor>> {
        self.find_descriptors(kernels).0
    }

    /// Each kernel's descriptor, and whether its symbol is known not to exist.
    fn find_descriptors(&self, kernels: &[Kernel]) -> (Vec<Option<Descriptor>>, Vec<bool>) {
        let symbols: Vec<_> = kernels.iter().map(|kernel| kernel.symbol.as_deref()).collect();
        match &self.body {
            Body::Elf(elf) => {
                let offsets = elf.find_symbols(&symbols);
                let is_whole = elf.lost_sections.is_none();
                let missing = offsets.iter().map(|offset| is_whole && offset.is_none()).collect();
                (self.read_descriptors(elf, &offsets), missing)
            }
            Body::Assembly(module) => (symbols.iter())
                .map(|symbol| symbol.unwrap_or_default())
                .map(|symbol| (module.descriptors.get(symbol).cloned(), module.lacks(symbol)))
                .unzip(),
            Body::Unreadable(_) => (vec![None; kernels.len()], vec![false; kernels.len()]),
        }
    }

    fn read_descriptors(&self, elf: &Elf, offsets: &[Option<u64>]) -> Vec<Option<Descriptor>> {
        /// Descriptors usually lie side by side, so one read serves many.
        const READ_AHEAD: u64 = 64 << 10;
        let is_v2 = self.info.version == Some(2);
        let size = if is_v2 { Descriptor::SIZE_V2 } else { Descriptor::SIZE };
        let processor = self.info.target.as_deref().unwrap_or_default();
        let mut order: Vec<_> = offsets
            .iter()
            .enumerate()
            .filter_map(|(index, offset)| Some(((*offset)?, index)))
            .collect();
        order.sort_unstable();

        let mut descriptors = vec![None; offsets.len()];
        for near in order.chunk_by(|a, b| a.0 / READ_AHEAD == b.0 / READ_AHEAD) {
            let (first, last) = (near[0].0, near[near.len() - 1].0);
            let Ok(bytes) = elf.window.skip(first).take(last - first + size).bytes() else {
                continue;
            };
            for &(offset, index) in near {
                let bytes = bytes
                    .get((offset - first) as usize..)
                    .and_then(|bytes| bytes.get(..size as usize));
                descriptors[index] = bytes.map(|bytes| {
                    if is_v2 {
                        Descriptor::parse_v2(bytes)
                    } else {
                        Descriptor::parse(bytes, processor)
                    }
                });
            }
        }
        descriptors
    }
}
