//! What a read hands over.

use alloc::{string::String, sync::Arc, vec::Vec};

use super::{Detail, Fit, Kernels, Names};
use crate::binary::container::Unit;
use crate::model::{ObjectInfo, Problem};
use crate::types::names::Demangled;

/// A code object with its selected kernels, or the damage that stands in the place of one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Object<K> {
    /// Its place among all code objects of the input.
    pub index: usize,
    /// Its target and version, and where it lies.
    pub info: ObjectInfo,
    /// Why it has no kernels, or not all.
    pub problem: Option<Problem>,
    /// In the metadata's order.
    pub kernels: Vec<K>,
    /// Whether any kernel could be read, selected or not.
    pub has_kernels: bool,
    /// The way back to it. A layout file has nothing to come back to.
    pub id: Option<ObjectId>,
    /// One for each kernel.
    pub(super) fits: Vec<Fit>,
    /// The first among its kernels.
    pub(super) debug_info_loss: Option<String>,
}

impl<K> Object<K> {
    pub(super) fn new(info: ObjectInfo, id: Option<ObjectId>) -> Self {
        Self {
            index: 0,
            info,
            problem: None,
            kernels: Vec::new(),
            has_kernels: false,
            id,
            fits: Vec::new(),
            debug_info_loss: None,
        }
    }

    /// Whether kernels of it may have gone unread.
    pub fn is_damaged(&self) -> bool {
        self.problem.as_ref().is_some_and(Problem::is_damage)
    }

    pub(super) fn keep_only(&mut self, wanted: Option<Fit>) {
        let mut fits = self.fits.iter().copied();
        self.kernels.retain(|_| fits.next() == wanted);
        self.fits.retain(|&fit| Some(fit) == wanted);
    }
}

/// Where to [find a code object again](super::Revisit). It keeps no file open and no bytes.
#[derive(Clone, Debug)]
pub struct ObjectId {
    pub(super) unit: Arc<Bookmark>,
    pub(super) place: usize,
    pub(super) is_machine_code: bool,
}

#[derive(Debug)]
pub(super) struct Bookmark {
    pub file: usize,
    pub unit: Unit,
}

/// A kernel with its name demangled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Named<K> {
    /// As much of it as was asked for.
    pub kernel: K,
    /// Shared with its copies for other targets.
    pub demangled: Arc<Demangled>,
}

impl<K: Detail> Named<K> {
    /// Demangles each kernel's name, unless `names` has it already.
    pub fn all(mut kernels: Kernels<K>, names: &dyn Names) -> Vec<Self> {
        let demangled = kernels.demangled(names);
        let named = kernels.map(|kernel| kernel).into_iter().zip(demangled);
        named.map(|(kernel, demangled)| Self { kernel, demangled }).collect()
    }
}
