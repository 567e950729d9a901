//! The kernels that a code object's metadata lists.

use alloc::vec::Vec;

use crate::binary::metadata::RecentLists;
use crate::model::arg_lists::ArgLists;
use crate::model::{Cause, Kernel, Problem, limits};

/// The kernels of a code object, in file order. Damage can leave some and lose others.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Without their arguments, while `args` has those.
    pub kernels: Vec<Kernel>,
    pub(crate) args: ArgLists,
    pub(crate) recent: RecentLists,
    pub problem: Option<Problem>,
    /// For each kernel, its place among all that the metadata lists, readable or not.
    pub(super) places: Vec<usize>,
    listed: usize,
    /// For machine code, its size, which bounds how many kernels it can have.
    pub(super) object_size: Option<u64>,
}

impl Listing {
    /// The caller adds its arguments to `args`.
    pub(crate) fn push(&mut self, kernel: Kernel) {
        self.kernels.push(kernel);
        self.places.push(self.listed);
        self.listed += 1;
    }

    pub(crate) fn check_room(&self) -> Result<(), Cause> {
        let per_kib = |size: u64| (self.listed as u64) * 1024 / size;
        self.object_size.map_or(Ok(()), |size| limits::KERNELS.check(per_kib(size)))
    }

    pub(crate) fn pass_over(&mut self) {
        self.listed += 1;
    }

    /// The entry of the raw metadata for the kernel at `index`.
    pub fn place_in_metadata(&self, index: usize) -> Option<usize> {
        self.places.get(index).copied()
    }
}
