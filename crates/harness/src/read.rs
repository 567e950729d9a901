//! Reads a file as the command and the page do.

use kernarg_core::names::Demangled;
use kernarg_core::{CodeObject, Found, Kernel, Ruzstd, Tally, Units};

use crate::invariants;

pub fn each_object(file: &[u8], mut visit: impl FnMut(&CodeObject)) {
    let mut zstd = Ruzstd::default();
    for unit in Units::new(&file) {
        assert!(unit.offset() <= file.len() as u64, "{unit:?} is past the end");
        for found in unit.open(&file, &mut zstd).contents(&file) {
            match found {
                Found::Object(object) => visit(&object),
                Found::Foreign(foreign) => assert!(!foreign.to_string().is_empty()),
            }
        }
    }
}

/// Every kernel, with all that can be learnt of it.
pub fn kernels(file: &[u8]) -> Vec<Kernel> {
    let (mut kernels, mut tally) = (Vec::new(), Tally::default());
    each_object(file, |object| {
        let mut listing = object.kernels();
        tally.object(!listing.kernels.is_empty(), listing.problem.as_ref());
        if let Some(kernel) = listing.kernels.last().filter(|kernel| kernel.name.is_ascii()) {
            assert!(!object.lacks_name(&kernel.name), "a search would miss {}", kernel.name);
        }
        object.examine(&mut listing.kernels);
        kernels.append(&mut listing.kernels);
    });
    assert!(kernels.is_empty() || tally.verdict(file.len() as u64).is_ok());
    for kernel in &mut kernels {
        Demangled::new(&kernel.name).label(&mut kernel.layout);
    }
    kernels
}

/// Reads `file`, and holds its kernels to the invariants.
pub fn checked(file: &[u8]) -> bool {
    let kernels = kernels(file);
    invariants::of_kernels(&kernels, file);
    !kernels.is_empty()
}
