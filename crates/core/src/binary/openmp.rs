//! Reads each region's environment from the globals beside its kernel.

use alloc::{format, string::String, vec::Vec};

use crate::binary::elf::Elf;
use crate::model::Kernel;
use crate::model::kernel::DESCRIPTOR_SUFFIX;
use crate::model::openmp::{DynPtr, Environment, Mode};
use crate::types::region::Region;

const FIRST_CLANG_WITH_DYN_PTR: u32 = 18;
const FIRST_CLANG_WITH_DYN_PTR_LAST: u32 = 23;

// The start of `KernelEnvironmentTy`, in LLVM's `Environment.h`.
const MODE: usize = 2;
const MIN_THREADS: usize = 4;
const MAX_THREADS: usize = 8;
const REDUCTION_DATA_SIZE: usize = 20;
const REDUCTION_BUFFER_LENGTH: usize = 24;
const SIZE: usize = 28;

pub fn load(elf: &Elf, kernels: &mut [Kernel]) {
    let mut regions: Vec<_> =
        kernels.iter_mut().filter(|kernel| Region::parse(&kernel.name).is_some()).collect();
    if regions.is_empty() {
        return;
    }
    let find = |suffix: &str| {
        let names: Vec<String> =
            regions.iter().map(|kernel| format!("{}{suffix}", kernel.name)).collect();
        elf.find_symbols(&names.iter().map(|name| Some(name.as_str())).collect::<Vec<_>>())
    };
    let globals = find("_kernel_environment").into_iter().zip(find("_exec_mode"));
    // Without a descriptor the symbols are lost, and their absence says nothing.
    let (descriptors, clang) = (find(DESCRIPTOR_SUFFIX), elf.clang_version());
    for ((kernel, globals), descriptor) in regions.iter_mut().zip(globals).zip(descriptors) {
        let position = Some(dyn_ptr_position(kernel, clang));
        kernel.openmp = match globals {
            (Some(at), _) => bytes(elf, at).map(|bytes| parse(&bytes, position)),
            (None, Some(at)) => bytes(elf, at).map(|[mode]| of_mode(mode, clang, position)),
            (None, None) => descriptor
                .map(|_| Environment { dyn_ptr: position, ..Environment::new(Mode::Bare) }),
        };
        name_dyn_ptr(kernel);
    }
}

fn bytes<const N: usize>(elf: &Elf, offset: u64) -> Option<[u8; N]> {
    (*elf.window.skip(offset).take(N as u64).bytes().ok()?).try_into().ok()
}

fn parse(bytes: &[u8; SIZE], dyn_ptr: Option<DynPtr>) -> Environment {
    // The fields are signed, and -1 also means none.
    let count = |at: usize| i32::from_le_bytes([0, 1, 2, 3].map(|i| bytes[at + i])).max(0) as u32;
    Environment {
        mode: Mode::from_number(bytes[MODE]),
        dyn_ptr,
        min_threads: count(MIN_THREADS),
        max_threads: count(MAX_THREADS),
        reduction_data_size: count(REDUCTION_DATA_SIZE),
        reduction_buffer_length: count(REDUCTION_BUFFER_LENGTH),
    }
}

fn of_mode(number: u8, clang: Option<u32>, dyn_ptr: Option<DynPtr>) -> Environment {
    match (number, clang) {
        (_, Some(FIRST_CLANG_WITH_DYN_PTR..)) => {
            Environment { dyn_ptr, ..Environment::new(Mode::from_number(number)) }
        }
        // Clang 13's number for it.
        (0, _) => Environment::new(Mode::Spmd),
        _ => Environment::new(Mode::from_number(number)),
    }
}

/// By its name where the metadata kept names, else by the compiler's version.
fn dyn_ptr_position(kernel: &Kernel, clang: Option<u32>) -> DynPtr {
    let mut names = kernel.layout.explicit_args().map(|arg| arg.name.as_deref());
    match (names.position(|name| name == Some(DynPtr::NAME)), clang) {
        (Some(1..), _) | (None, Some(FIRST_CLANG_WITH_DYN_PTR_LAST..)) => DynPtr::Last,
        _ => DynPtr::First,
    }
}

fn name_dyn_ptr(Kernel { openmp, layout, .. }: &mut Kernel) {
    let index = openmp.and_then(|environment| environment.dyn_ptr_index(layout));
    let mut explicit = layout.args.iter_mut().filter(|arg| !arg.kind.is_implicit());
    if let Some(arg) = index.and_then(|index| explicit.nth(index)) {
        arg.name.get_or_insert_with(|| DynPtr::NAME.into());
    }
}
