//! Finds the kernel of a logged launch in a file.

use std::collections::HashSet;

use kernarg_core::hip_log::Launch;
use kernarg_core::{Kernel, Layout};

use super::Catalog;

/// The first kernel with the launch's name, and how many names have a kernel that takes its
/// arguments. Such kernels come first, and then those of `target`.
pub fn launched(
    catalog: &Catalog,
    launch: &Launch,
    target: Option<usize>,
) -> Option<(usize, usize)> {
    let is_named: Vec<_> =
        catalog.names.iter().map(|name| launch.is_of(&name.mangled, &name.demangled)).collect();
    let mut fits = vec![None; catalog.layouts.len()];
    let mut takes_arguments = |layout: usize| {
        *fits[layout].get_or_insert_with(|| {
            let layout = Layout::clone(&catalog.layouts[layout]);
            launch.capture(&Kernel::new(String::new(), layout)).is_ok()
        })
    };
    let mut fitting = HashSet::new();
    let named = catalog.kernels.iter().enumerate().filter(|(_, entry)| is_named[entry.name]);
    let (first, _) = named.min_by_key(|&(kernel, entry)| {
        let fits = takes_arguments(entry.layout);
        fitting.extend(fits.then_some(entry.name));
        (!fits, target != Some(catalog.target_of(kernel)))
    })?;
    Some((first, fitting.len()))
}
