//! Reads a file as the command and the page do.

use kernarg_core::input::{Detail, Examined, Object, Summary};
use kernarg_core::{Input, Kernel, Selection};

use crate::invariants;

/// Every code object, or none if the file is refused.
pub fn objects<K: Detail>(file: &[u8], selection: &Selection) -> Vec<Object<K>> {
    let Ok(input) = Input::open(file) else { return Vec::new() };
    let objects = input
        .objects(selection)
        .map(|read| read.inspect_err(|error| assert!(!error.to_string().is_empty())));
    objects.flatten().collect()
}

/// Every kernel, with all that can be learnt of it.
pub fn kernels(file: &[u8]) -> Vec<Kernel> {
    let all = objects::<Examined>(file, &Selection::default()).into_iter();
    let kernels: Vec<Kernel> = all.flat_map(|object| object.kernels).map(Kernel::from).collect();
    if let Some(kernel) = kernels.last().filter(|kernel| kernel.name.is_ascii()) {
        let found = objects::<Summary>(
            file,
            &Selection { is_exact: true, ..Selection::kernel(&kernel.name) },
        );
        assert!(
            found.iter().any(|it| !it.kernels.is_empty()),
            "a search would miss {}",
            kernel.name
        );
    }
    kernels
}

/// Each code object that a loader could take.
pub fn images(file: &[u8]) -> Vec<Vec<u8>> {
    let input = Input::open(file).unwrap();
    let ids =
        input.objects::<Summary>(&Selection::default()).flatten().filter_map(|object| object.id);
    let mut revisit = input.revisit();
    ids.filter_map(|id| revisit.image(&id).ok()).collect()
}

/// Reads `file`, and holds its kernels to the invariants.
pub fn checked(file: &[u8]) -> bool {
    let kernels = kernels(file);
    invariants::of_kernels(&kernels, file);
    !kernels.is_empty()
}
