//! Finds each kernel's descriptor, and what it adds to the metadata.

use alloc::{vec, vec::Vec};

use super::{Body, CodeObject};
use crate::binary::elf::Elf;
use crate::binary::metadata;
use crate::binary::metadata::msgpack::Cursor;
use crate::model::{Descriptor, DescriptorMismatch, Kernel, Preload, target};

impl CodeObject<'_> {
    /// Fills in each kernel's preload. It stays unknown where the descriptor cannot be found.
    pub fn load_preload(&self, kernels: &mut [Kernel]) {
        // Most processors never preload, so their symbols need not be read.
        let descriptors = if self.may_preload() { self.descriptors(kernels) } else { Vec::new() };
        self.set_preload(kernels, &descriptors);
    }

    /// Fills in each kernel's preload, and where its descriptor contradicts the metadata. Gives the
    /// descriptors that it found.
    pub fn load_descriptors(&self, kernels: &mut [Kernel]) -> Vec<Option<Descriptor>> {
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
            let sgpr_count = kernel.symbol.as_ref().and_then(|symbol| sgpr_counts.get(symbol));
            kernel.descriptor_mismatch = match descriptor {
                Some(descriptor) => {
                    Some(DescriptorMismatch::new(kernel, descriptor, sgpr_count.copied()))
                }
                None => {
                    is_missing.then_some(DescriptorMismatch { is_missing, ..Default::default() })
                }
            };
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
        let processor = self.info.target.as_deref().unwrap_or_default();
        match self.info.version {
            Some(2) => elf.window.read_each(offsets, Descriptor::SIZE_V2, Descriptor::parse_v2),
            _ => elf
                .window
                .read_each(offsets, Descriptor::SIZE, |it| Descriptor::parse(it, processor)),
        }
    }
}
