//! The worker's side: lists a file in slices of time, and fetches raw metadata in between.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use indexmap::{IndexMap, IndexSet};
use js_sys::{Date, Uint8Array};
use kernarg_core::{CodeObject, Found, Kernel, Layout, Opened, Ruzstd, Source, Tally, Unit, Units};
use kernarg_render::described::Described;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent};

use super::file_source::FileSource;
use super::protocol::{Batch, Entry, Name, Object, Report};

const SLICE_MILLISECONDS: f64 = 80.0;
/// Keeps the page's work on one message short.
const BATCH_KERNELS: usize = 5_000;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(report: &Report) {
    let bytes = postcard::to_allocvec(report).expect_throw("a report can be encoded");
    scope().post_message(&Uint8Array::from(&bytes[..])).expect_throw("bytes can be posted");
}

pub fn serve() {
    std::panic::set_hook(Box::new(|panic| send(&Report::Died(panic.to_string()))));
    let mut reader: Option<Rc<RefCell<Reader>>> = None;
    let on_message = Closure::<dyn FnMut(_)>::new(move |message: MessageEvent| {
        match (message.data().dyn_into::<File>(), &reader) {
            (Ok(file), _) => {
                let mut new = Reader::new(file);
                match Described::read(new.source) {
                    Ok(None) => list_slice(reader.insert(Rc::new(RefCell::new(new))).clone()),
                    Ok(Some(described)) => new.list_described(&described),
                    Err(reason) => send(&Report::Done(Err(reason))),
                }
            }
            (Err(number), reader) => {
                let kernel = number.as_f64().unwrap_or_default() as usize;
                let text = match reader {
                    Some(reader) => (reader.borrow_mut().metadata(kernel)).unwrap_or_else(|| {
                        "The file changed since it was read. Open it again.".into()
                    }),
                    None => "This file holds layouts only, and no raw metadata.".into(),
                };
                send(&Report::Metadata { kernel, text });
            }
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

fn list_slice(reader: Rc<RefCell<Reader>>) {
    let has_more = reader.borrow_mut().list_until(Date::now() + SLICE_MILLISECONDS);
    if has_more {
        Timeout::new(0, move || list_slice(reader)).forget();
    }
}

/// Where to find a code object again.
struct Place {
    unit: Rc<Unit>,
    in_unit: usize,
    first_kernel: usize,
}

struct Reader {
    source: &'static FileSource,
    units: Units<'static>,
    zstd: Ruzstd,
    tally: Tally,
    places: Vec<Place>,
    names: IndexMap<String, Rc<Name>>,
    layouts: IndexSet<Rc<Layout>>,
    rests: IndexSet<Option<Vec<u8>>>,
    object_count: usize,
    kernel_count: usize,
    batch: Batch,
    /// The unit that metadata was last asked of: expanding a bundle again can take a second.
    in_view: Option<(Rc<Unit>, Opened)>,
}

impl Reader {
    fn new(file: File) -> Self {
        // The worker ends with its file.
        let source = Box::leak(Box::new(FileSource::new(file)));
        Self {
            source,
            units: Units::new(source),
            zstd: Ruzstd::default(),
            tally: Tally::default(),
            places: Vec::new(),
            names: IndexMap::new(),
            layouts: IndexSet::new(),
            rests: IndexSet::new(),
            object_count: 0,
            kernel_count: 0,
            batch: Batch::default(),
            in_view: None,
        }
    }

    /// Whether there is more to list.
    fn list_until(&mut self, deadline: f64) -> bool {
        let has_more = loop {
            let Some(unit) = self.units.next().map(Rc::new) else { break false };
            self.batch.read_to = unit.offset();
            let opened = unit.open(self.source, &mut self.zstd);
            for (in_unit, found) in opened.contents(self.source).enumerate() {
                match found {
                    Found::Object(object) => self.list(
                        &object,
                        Place { unit: unit.clone(), in_unit, first_kernel: self.kernel_count },
                    ),
                    Found::Foreign(foreign) => self.tally.foreign(foreign),
                }
            }
            if Date::now() > deadline {
                break true;
            }
        };
        self.flush();
        if !has_more {
            send(&Report::Done(self.tally.verdict(self.source.size())));
            (self.names, self.layouts) = Default::default();
        }
        has_more
    }

    fn list(&mut self, object: &CodeObject, place: Place) {
        let mut listing = object.kernels();
        object.load_preload(&mut listing.kernels);
        object.load_openmp(&mut listing.kernels);
        self.add(Object { info: object.info.clone(), problem: listing.problem }, listing.kernels);
        self.places.push(place);
    }

    fn list_described(&mut self, described: &Described) {
        for saved in described.objects().iter().cloned() {
            self.add(Object { info: saved.info, problem: saved.problem }, saved.kernels);
        }
        self.flush();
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

    fn metadata(&mut self, kernel: usize) -> Option<String> {
        let place = self.places
            [..self.places.partition_point(|place| place.first_kernel <= kernel)]
            .last()?;
        self.in_view.take_if(|(unit, _)| !Rc::ptr_eq(unit, &place.unit));
        let (_, opened) = self.in_view.get_or_insert_with(|| {
            (place.unit.clone(), place.unit.open(self.source, &mut self.zstd))
        });
        let Found::Object(object) = opened.contents(self.source).nth(place.in_unit)? else {
            return None;
        };
        let (listing, index) = (object.kernels(), kernel - place.first_kernel);
        let descriptor = object.descriptors(listing.kernels.get(index..=index)?).pop()?;
        Some(kernarg_render::metadata::of_kernel(
            &object.metadata(),
            listing.place_in_metadata(index)?,
            descriptor.as_ref(),
        ))
    }
}
