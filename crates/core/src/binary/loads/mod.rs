//! Which bytes of the segment a kernel's code loads.
//!
//! The descriptor names the two SGPRs that receive the pointer. It is followed through copies,
//! additions of constants, masks of its high half, offsets that were set since the last branch, and
//! branches and long jumps, until no register holds it and no path could overturn a load.
//!
//! It assumes that a call returns and keeps s32 and above, and that code behind a computed jump
//! does not come back to a load with another address. The meaning of gfx125x's `scale_offset` and
//! `s_add_pc_i64` is taken from the code that LLVM emits.
//!
//! The tests hold it against `llvm-objdump` on shipped kernels, and on every opcode of gfx1250.

mod code;
mod decode;
mod paths;
mod registers;
mod step;

use alloc::vec::Vec;

use crate::binary::elf::Elf;
use crate::model::{Descriptor, Kernel, Loads, ObjectInfo, limits, target};
use code::Code;
use decode::Encoding;
use paths::Paths;

/// With one kernel's limit, this bounds a code object whose kernels all share their code.
const STEPS_PER_BYTE: u64 = 4;

/// A kernel whose descriptor or code cannot be found keeps `None`.
pub(crate) fn read(
    elf: &Elf,
    info: &ObjectInfo,
    kernels: &mut [Kernel],
    descriptors: &[Option<Descriptor>],
) {
    let encoding = info.target.as_deref().map(target::processor).and_then(Encoding::for_processor);
    let symbols: Vec<_> = kernels.iter().map(|kernel| kernel.symbol.as_deref()).collect();
    let windows = elf.kernel_code(&symbols);
    let mut shared = limits::FOLLOWED_STEPS.max + STEPS_PER_BYTE * elf.window.size;
    let mut code = encoding.map(|encoding| Code::new(encoding, elf.window));
    let mut paths = Paths::default();
    let mut found: Vec<_> = (kernels.iter_mut().zip(descriptors).zip(windows))
        .filter_map(|((kernel, descriptor), window)| Some((kernel, descriptor.as_ref()?, window?)))
        .collect();
    // The code is read ahead.
    found.sort_by_key(|(.., window)| window.start);
    for (kernel, descriptor, window) in found {
        kernel.loads = Some(match (&mut code, descriptor.pointer_sgprs()) {
            (_, None) => Loads::new([], true),
            (None, _) => Loads::new([], false),
            (Some(code), Some(pointer)) => {
                // All firmware for gfx1250 preloads, so its kernels have no header to skip.
                let has_header =
                    descriptor.preload_dwords > 0 && encoding != Some(Encoding::Gfx1250);
                let entries: &[u32] =
                    if has_header { &[0, Descriptor::PRELOAD_HEADER] } else { &[0] };
                let allowed = shared.min(limits::FOLLOWED_STEPS.max);
                code.start(window, allowed);
                let loads = paths.follow(code, entries, pointer.start);
                shared -= allowed - code.steps_left;
                loads
            }
        });
    }
}
