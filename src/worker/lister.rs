//! Lists a file's kernels for the page, in batches.

use std::mem::take;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use kernarg_core::{CodeObject, Found, Kernel, Layout, Source, Tally, Units};
use kernarg_render::described::Described;

use super::file_source::FileSource;
use super::objects::{Objects, Place};
use super::protocol::{Badge, Batch, Entry, Name, Object, Report};
use super::serve::send;

/// Keeps the page's work on one message short.
const BATCH_KERNELS: usize = 5_000;

pub struct Lister {
    source: &'static FileSource,
    units: Units<'static>,
    tally: Tally,
    names: IndexMap<String, Rc<Name>>,
    layouts: IndexSet<Rc<Layout>>,
    rests: IndexSet<Option<Vec<u8>>>,
    object_count: usize,
    kernel_count: usize,
    batch: Batch,
}

impl Lister {
    pub fn new(source: &'static FileSource) -> Self {
        Self {
            source,
            units: Units::new(source),
            tally: Tally::default(),
            names: IndexMap::new(),
            layouts: IndexSet::new(),
            rests: IndexSet::new(),
            object_count: 0,
            kernel_count: 0,
            batch: Batch::default(),
        }
    }

    /// Whether there is more to list.
    pub fn list_while(&mut self, has_time: &dyn Fn() -> bool, objects: &mut Objects) -> bool {
        let has_more = loop {
            let Some(unit) = self.units.next().map(Rc::new) else { break false };
            self.batch.read_to = unit.offset();
            let opened = unit.open(self.source, &mut objects.zstd);
            for (in_unit, found) in opened.contents(self.source).enumerate() {
                match found {
                    Found::Object(object) => {
                        let first_kernel = self.kernel_count;
                        objects.places.push(Place { unit: unit.clone(), in_unit, first_kernel });
                        self.list(&object);
                    }
                    Found::Foreign(foreign) => self.tally.foreign(foreign),
                }
            }
            if !has_time() {
                break true;
            }
        };
        self.flush();
        if !has_more {
            send(&Report::Done(self.tally.verdict(self.source.size())));
        }
        has_more
    }

    fn list(&mut self, object: &CodeObject) {
        let mut listing = object.kernels();
        object.load_preload(&mut listing.kernels);
        object.load_openmp(&mut listing.kernels);
        self.add(Object { info: object.info.clone(), problem: listing.problem }, listing.kernels);
    }

    pub fn list_described(&mut self, described: &Described) {
        let mut badges = Vec::new();
        for saved in described.objects().iter().cloned() {
            badges.extend(saved.kernels.iter().map(Badge::of));
            self.add(Object { info: saved.info, problem: saved.problem }, saved.kernels);
        }
        self.flush();
        send(&Report::Badges { first: 0, badges });
        send(&Report::Done(self.tally.verdict(self.source.size()).map(|_| described.notes())));
    }

    fn add(&mut self, object: Object, kernels: Vec<Kernel>) {
        self.tally.object(!kernels.is_empty(), object.problem.as_ref());
        self.batch.objects.push(object);
        for mut kernel in kernels {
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
            self.batch.kernels.push(Entry { object: self.object_count, name, layout, rest });
            self.kernel_count += 1;
            // The first kernel goes at once, to be drawn while the rest is read.
            if self.kernel_count == 1 || self.batch.kernels.len() == BATCH_KERNELS {
                self.flush();
            }
        }
        self.object_count += 1;
    }

    fn flush(&mut self) {
        let next = Batch { read_to: self.batch.read_to, ..Batch::default() };
        send(&Report::Batch(std::mem::replace(&mut self.batch, next)));
    }
}
