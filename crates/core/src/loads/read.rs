//! Finds where each kernel's code starts and which SGPRs receive its pointer.

use alloc::vec::Vec;

use super::Loads;
use super::code::Code;
use super::decode::Generation;
use super::paths::Paths;
use crate::elf::Elf;
use crate::{Descriptor, Kernel, ObjectInfo, limits, target};

/// With one kernel's limit, this bounds a code object whose kernels all share their code.
const STEPS_PER_BYTE: u64 = 4;

/// A kernel whose descriptor or code cannot be found keeps `None`.
pub(crate) fn read(
    elf: &Elf,
    info: &ObjectInfo,
    kernels: &mut [Kernel],
    descriptors: &[Option<Descriptor>],
) {
    let generation = info.target.as_deref().map(target::processor).and_then(Generation::of);
    let symbols: Vec<_> = kernels.iter().map(|kernel| kernel.symbol.as_deref()).collect();
    let windows = elf.kernel_code(&symbols);
    let mut shared = limits::FOLLOWED_STEPS.max + STEPS_PER_BYTE * elf.window.size;
    for ((kernel, descriptor), window) in kernels.iter_mut().zip(descriptors).zip(windows) {
        let (Some(descriptor), Some(window)) = (descriptor, window) else { continue };
        kernel.loads = Some(match (generation, descriptor.pointer_sgprs()) {
            (_, None) => Loads::new([], true),
            (None, _) => Loads::new([], false),
            (Some(generation), Some(pointer)) => {
                let entries: &[u32] = if descriptor.preload_dwords > 0 {
                    &[0, Descriptor::PRELOAD_HEADER]
                } else {
                    &[0]
                };
                let allowed = shared.min(limits::FOLLOWED_STEPS.max);
                let mut left = allowed;
                let code = Code::new(generation, window, &mut left);
                let loads = Paths::follow(code, entries, pointer.start);
                shared -= allowed - left;
                loads
            }
        });
    }
}
