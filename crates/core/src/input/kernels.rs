//! The selected kernels of one code object, on the thread that read them.

use alloc::{sync::Arc, vec::Vec};

use hashbrown::HashMap;

use super::{Detail, Names};
use crate::model::abi::Abi;
use crate::model::arg_lists::ArgLists;
use crate::model::{Kernel, Layout};
use crate::types::names::Demangled;

/// Most of a library's kernels have the same layout as some other, and share it here.
pub struct Kernels<K> {
    /// Without their arguments, which `shared` has.
    pub(super) kernels: Vec<K>,
    shared: Shared,
}

/// What is kept beside the kernels while they are read.
#[derive(Default)]
pub(super) struct Shared {
    pub args: ArgLists,
    /// The names that were demangled on the way, by their kernels' places.
    pub demangled: Vec<Option<Arc<Demangled>>>,
}

impl From<ArgLists> for Shared {
    fn from(args: ArgLists) -> Self {
        Self { args, demangled: Vec::new() }
    }
}

impl<K: Detail> Kernels<K> {
    pub(super) fn new(kernels: Vec<K>, shared: Shared) -> Self {
        Self { kernels, shared }
    }

    /// Of kernels that have their arguments.
    pub(super) fn of_whole(mut kernels: Vec<K>) -> Self {
        let args = ArgLists::take_from(kernels.iter_mut().map(K::kernel_mut));
        Self { kernels, shared: args.into() }
    }

    pub(super) fn projected(self, abi: Abi) -> Self {
        Self::of_whole(self.map(|mut kernel| {
            kernel.kernel_mut().layout = kernel.layout.projected(abi);
            kernel
        }))
    }

    /// Each one's name as people read it, in order.
    pub fn demangled(&mut self, names: &dyn Names) -> Vec<Arc<Demangled>> {
        let mut known = core::mem::take(&mut self.shared.demangled).into_iter();
        let at_once = |kernel: &K| {
            known.next().flatten().or_else(|| names.demangle_unless_taken(&kernel.name))
        };
        let most: Vec<_> = self.kernels.iter().map(at_once).collect();
        let all = most.into_iter().zip(&self.kernels);
        all.map(|(name, kernel)| name.unwrap_or_else(|| names.demangle(&kernel.name))).collect()
    }

    /// What `digest` makes of each, in order. Each gets its own copy of its layout.
    pub fn map<T>(mut self, mut digest: impl FnMut(K) -> T) -> Vec<T> {
        let whole = |(place, mut kernel): (usize, K)| {
            kernel.kernel_mut().layout.args = self.shared.args.release(place);
            digest(kernel)
        };
        self.kernels.into_iter().enumerate().map(whole).collect()
    }

    /// Each with an empty layout, beside its own, which it shares with those that are like it.
    pub fn apart_from_layouts(self) -> Vec<(Kernel, Arc<Layout>)> {
        self.beside_shared_layouts(Arc::new)
    }

    /// Each with an empty layout, beside what `share` made of its own, once for all that are alike.
    pub(super) fn beside_shared_layouts<S: Clone>(
        self,
        share: impl FnMut(Layout) -> S,
    ) -> Vec<(Kernel, S)> {
        let mut args = self.shared.args;
        let mut numbers = HashMap::new();
        let mut firsts = Vec::new();
        let apart = |(place, kernel): (usize, K)| {
            let mut kernel: Kernel = kernel.into();
            let key = (args.id(place), core::mem::take(&mut kernel.layout));
            let number = *numbers.entry(key).and_modify(|_| args.leave(place)).or_insert_with_key(
                |(_, layout)| {
                    firsts.push((place, layout.clone()));
                    firsts.len() - 1
                },
            );
            (kernel, number)
        };
        let kernels: Vec<_> = self.kernels.into_iter().enumerate().map(apart).collect();
        let whole = |(place, layout)| Layout { args: args.release(place), ..layout };
        let shared: Vec<_> = firsts.into_iter().map(whole).map(share).collect();
        kernels.into_iter().map(|(kernel, number)| (kernel, shared[number].clone())).collect()
    }

    /// [`map`](Self::map) with no copies. `of_layout` is spared most layouts that it has seen, and
    /// `digest` gets what it made of the kernel's.
    pub fn map_by_layout<S, T>(
        mut self,
        mut of_layout: impl FnMut(&Layout) -> S,
        mut digest: impl FnMut(&K, &S) -> T,
    ) -> Vec<T> {
        let mut known = HashMap::new();
        let lent = |(place, mut kernel): (usize, K)| {
            let key = (self.shared.args.id(place), kernel.layout.clone());
            self.shared.args.swap(place, &mut kernel.kernel_mut().layout);
            let shared = known.entry(key).or_insert_with(|| of_layout(&kernel.layout));
            let digested = digest(&kernel, shared);
            self.shared.args.swap(place, &mut kernel.kernel_mut().layout);
            digested
        };
        self.kernels.into_iter().enumerate().map(lent).collect()
    }
}
