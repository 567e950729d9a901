//! Gathers kernels into batches, in which each name and layout stands once.

use std::collections::HashMap;
use std::mem::{replace, take};
use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use kernarg_core::{Kernel, Layout};
use kernarg_render::json::SavedObject;

use super::protocol::{Badge, Batch, Entry, Name, Object};
use super::vocabulary::Vocabulary;

/// About so many bytes keep the page's work on one message short.
const FULL_SIZE: usize = 1 << 20;
/// What a kernel or an argument counts as.
const ITEM_SIZE: usize = 64;

#[derive(Default)]
pub struct Batcher {
    vocabulary: Vocabulary,
    names: IndexMap<String, Rc<Name>, RandomState>,
    layouts: IndexSet<Rc<Layout>, RandomState>,
    /// For a name and a layout as declared, that layout with the name's types.
    labelled: HashMap<(usize, Layout), usize, RandomState>,
    rests: IndexSet<Option<Vec<u8>>, RandomState>,
    object_count: usize,
    pub kernel_count: usize,
    pub batch: Batch,
    size: usize,
}

impl Batcher {
    /// Objects that have no binary behind them, so nothing more will be learnt of them.
    pub fn whole(objects: &[SavedObject]) -> Vec<Batch> {
        let (mut batcher, mut batches) = (Self::default(), Vec::new());
        for SavedObject { info, problem, kernels, .. } in objects.iter().cloned() {
            batcher.add_object(Object { info, problem });
            for kernel in kernels {
                batcher.batch.badges.push(Badge::of(&kernel));
                batcher.add_kernel(kernel);
                if batcher.is_full() {
                    batches.push(batcher.take_batch());
                }
            }
        }
        batches.push(batcher.batch);
        batches
    }

    pub fn add_object(&mut self, object: Object) {
        self.batch.objects.push(object);
        self.object_count += 1;
        self.size += ITEM_SIZE;
    }

    /// It belongs to the object that was added last.
    pub fn add_kernel(&mut self, mut kernel: Kernel) {
        let name = self.add_name(take(&mut kernel.name));
        let layout = self.add_layout(name, take(&mut kernel.layout));
        kernel.symbol = None;
        let (rest, is_new) = self.rests.insert_full(postcard::to_allocvec(&kernel).ok());
        self.batch.rests.extend(is_new.then(|| kernel.into()));
        self.batch.kernels.push(Entry { object: self.object_count - 1, name, layout, rest });
        self.kernel_count += 1;
        self.size += ITEM_SIZE;
    }

    fn add_name(&mut self, mangled: String) -> usize {
        let entry = self.names.entry(mangled);
        let index = entry.index();
        entry.or_insert_with_key(|mangled| {
            let name = self.vocabulary.name(mangled, &mut self.batch.words);
            self.size += 2 * mangled.len() + name.demangled.name.len();
            self.batch.names.push_mut(name.into()).clone()
        });
        index
    }

    fn add_layout(&mut self, name: usize, declared: Layout) -> usize {
        *self.labelled.entry((name, declared)).or_insert_with_key(|(_, declared)| {
            let mut layout = declared.clone();
            self.names[name].demangled.label(&mut layout);
            let (index, is_new) = self.layouts.insert_full(layout.into());
            if is_new {
                self.size += ITEM_SIZE * declared.args.len();
                self.batch.layouts.push(self.layouts[index].clone());
            }
            index
        })
    }

    pub fn is_full(&self) -> bool {
        self.size >= FULL_SIZE
    }

    pub fn take_batch(&mut self) -> Batch {
        let next = Batch { read_to: self.batch.read_to, ..Batch::default() };
        self.size = 0;
        replace(&mut self.batch, next)
    }
}
