//! Gathers kernels into batches, in which each name and layout stands once.

use std::collections::HashMap;
use std::mem::{replace, take};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use kernarg_core::names::Demangled;
use kernarg_core::{Kernel, Layout, SavedObject};

use super::protocol::{Badge, Batch, CatalogRow, Object};
use super::vocabulary::Vocabulary;

/// About so many bytes keep the page's work on one message short.
const FULL_SIZE: usize = 512 << 10;
/// What a kernel or an argument counts as.
const ITEM_SIZE: usize = 64;

#[derive(Default)]
pub struct Batcher {
    vocabulary: Vocabulary,
    /// Each with the number of its parameters among `parameters`.
    names: IndexMap<String, usize, RandomState>,
    /// Each with a nameless function that takes them.
    parameters: IndexMap<Option<Vec<String>>, Demangled, RandomState>,
    declared: IndexSet<Arc<Layout>, RandomState>,
    /// The last object's among `declared`, by their addresses, which holding them keeps apart.
    declared_lately: HashMap<*const Layout, (usize, Arc<Layout>), RandomState>,
    layouts: IndexSet<Rc<Layout>, RandomState>,
    /// For parameters and a layout as declared, that layout with their types.
    labelled: HashMap<(usize, usize), usize, RandomState>,
    attributes: IndexSet<Option<Vec<u8>>, RandomState>,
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
            for mut kernel in kernels {
                batcher.batch.badges.push(Badge::of(&kernel));
                let layout = take(&mut kernel.layout).into();
                batcher.add_kernel(kernel, layout);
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
        self.declared_lately.clear();
        self.object_count += 1;
        self.size += ITEM_SIZE;
    }

    /// It belongs to the object that was added last. Its own layout is empty.
    pub fn add_kernel(&mut self, mut kernel: Kernel, layout: Arc<Layout>) {
        let name = self.add_name(take(&mut kernel.name));
        let layout = self.add_layout(name, layout);
        kernel.symbol = None;
        let (rest, is_new) = self.attributes.insert_full(postcard::to_allocvec(&kernel).ok());
        self.batch.attributes.extend(is_new.then(|| kernel.into()));
        self.batch.kernels.push(CatalogRow { object: self.object_count - 1, name, layout, rest });
        self.kernel_count += 1;
        self.size += ITEM_SIZE;
    }

    fn add_name(&mut self, mangled: String) -> usize {
        let entry = self.names.entry(mangled);
        let index = entry.index();
        entry.or_insert_with_key(|mangled| {
            let name = self.vocabulary.name(mangled, &mut self.batch.words);
            self.size += 2 * mangled.len() + name.demangled.name.len();
            let params = &name.demangled.params;
            let known = self.parameters.get_index_of(params);
            let params = known.unwrap_or_else(|| {
                let nameless = Demangled::of_parts(String::new(), params.clone());
                self.parameters.insert_full(params.clone(), nameless).0
            });
            self.batch.names.push(name);
            params
        });
        index
    }

    fn add_layout(&mut self, name: usize, declared: Arc<Layout>) -> usize {
        let (number, declared) = self
            .declared_lately
            .entry(Arc::as_ptr(&declared))
            .or_insert_with(|| (self.declared.insert_full(declared.clone()).0, declared));
        let parameters = self.names[name];
        *self.labelled.entry((parameters, *number)).or_insert_with(|| {
            let mut layout = Layout::clone(declared);
            self.parameters[parameters].label(&mut layout);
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
        let next =
            Batch { sender: self.batch.sender, read_to: self.batch.read_to, ..Batch::default() };
        self.size = 0;
        replace(&mut self.batch, next)
    }
}
