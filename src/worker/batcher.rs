//! Gathers kernels into batches, in which each name and layout stands once.

use std::mem::{replace, take};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use kernarg_core::{Kernel, Layout};
use kernarg_render::json::SavedObject;

use super::protocol::{Badge, Batch, Entry, Name, Object};

#[derive(Default)]
pub struct Batcher {
    names: IndexMap<String, Rc<Name>>,
    layouts: IndexSet<Rc<Layout>>,
    rests: IndexSet<Option<Vec<u8>>>,
    object_count: usize,
    pub kernel_count: usize,
    pub batch: Batch,
}

impl Batcher {
    /// Objects that have no binary behind them, so nothing more will be learnt of them.
    pub fn whole(objects: &[SavedObject]) -> Batch {
        let mut batcher = Self::default();
        for SavedObject { info, problem, kernels, .. } in objects.iter().cloned() {
            batcher.add_object(Object { info, problem });
            batcher.batch.badges.extend(kernels.iter().map(Badge::of));
            kernels.into_iter().for_each(|kernel| batcher.add_kernel(kernel));
        }
        batcher.batch
    }

    pub fn add_object(&mut self, object: Object) {
        self.batch.objects.push(object);
        self.object_count += 1;
    }

    /// It belongs to the object that was added last.
    pub fn add_kernel(&mut self, mut kernel: Kernel) {
        let entry = self.names.entry(take(&mut kernel.name));
        let name = entry.index();
        let known = entry.or_insert_with_key(|mangled| {
            self.batch.names.push_mut(Rc::new(Name::new(mangled))).clone()
        });
        known.demangled.label(&mut kernel.layout);
        let (layout, is_new) = self.layouts.insert_full(Rc::new(take(&mut kernel.layout)));
        if is_new {
            self.batch.layouts.push(self.layouts[layout].clone());
        }
        kernel.symbol = None;
        let (rest, is_new) = self.rests.insert_full(postcard::to_allocvec(&kernel).ok());
        self.batch.rests.extend(is_new.then(|| kernel.into()));
        self.batch.kernels.push(Entry { object: self.object_count - 1, name, layout, rest });
        self.kernel_count += 1;
    }

    pub fn take_batch(&mut self) -> Batch {
        let next = Batch { read_to: self.batch.read_to, ..Batch::default() };
        replace(&mut self.batch, next)
    }
}
