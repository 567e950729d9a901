//! The work that one thread does on one unit of a file.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use kernarg_core::abi::Abi;
use kernarg_core::{CodeObject, Foreign, Found, Kernel, Listing, Opened};
use kernarg_render::metadata::Metadata;

use super::names::Names;
use super::zstd::{Libzstd, SHARED};
use super::{Detail, MOST_DRAWN, Object, Picked, parallel};
use crate::places::{Bookmark, Work};
use crate::selection::{Fit, Selection};

pub enum Item<E> {
    Selected(Object<E>),
    /// A code object that the selection leaves out, so its kernels were not read.
    Skipped(Object<E>),
    Foreign(Foreign),
}

/// Makes what a command keeps of a kernel.
pub type Digest<'a, E> = &'a (dyn Fn(Picked) -> E + Sync);

pub struct Reader<'a, E> {
    pub selection: &'a Selection,
    detail: Detail,
    view_as: Option<Abi>,
    digest: Digest<'a, E>,
    names: Names,
    /// The first names that fit exactly, for [`Detail::Drawn`].
    drawn: Mutex<HashSet<String>>,
}

/// Whether a unit takes so much memory that few are open at once, each read by every core.
pub fn is_large(work: &Work) -> bool {
    work.unit.expanded_size().is_some_and(|size| size > 8 << 20)
}

impl<'a, E: Send> Reader<'a, E> {
    pub fn new(
        selection: &'a Selection,
        detail: Detail,
        view_as: Option<Abi>,
        digest: Digest<'a, E>,
    ) -> Self {
        let (names, drawn) = Default::default();
        Self { selection, detail, view_as, digest, names, drawn }
    }

    /// `only` picks one code object by its place in this unit.
    pub fn read(&self, work: &Work, zstd: &mut Libzstd, only: Option<usize>) -> Vec<Item<E>> {
        let read = |zstd: &mut Libzstd, stripes| {
            let opened = work.unit.open(&*work.source, zstd);
            let read = |stripe| self.read_stripe(work, &opened, only, (stripe, stripes));
            let items = parallel::in_stripes(stripes, read);
            opened.close(zstd);
            items
        };
        match is_large(work) {
            true => SHARED.with(|zstd| read(zstd, parallel::threads())),
            false => read(zstd, 1),
        }
    }

    /// Reads every `stripes`th thing in the unit.
    fn read_stripe(
        &self,
        work: &Work,
        opened: &Opened,
        only: Option<usize>,
        (stripe, stripes): (usize, usize),
    ) -> Vec<Item<E>> {
        let bookmark = Arc::new(work.bookmark());
        let mut objects = 0;
        let placed = opened.contents(&*work.source).map(|found| {
            let place = objects;
            objects += usize::from(matches!(found, Found::Object(_)));
            (found, place)
        });
        let read = |(found, place)| match found {
            Found::Foreign(foreign) => Item::Foreign(foreign),
            Found::Object(code) => {
                let is_wanted = only.is_none_or(|only| only == place);
                self.read_object(&code, (bookmark.clone(), place), is_wanted)
            }
        };
        placed.skip(stripe).step_by(stripes).map(read).collect()
    }

    pub fn fit(&self, kernel: &Kernel) -> Option<Fit> {
        self.selection.fit_on_demand(kernel, || self.names.demangle(&kernel.name))
    }

    pub fn add(&self, object: &mut Object<E>, mut kernel: Kernel, fit: Fit, metadata: String) {
        if let Some(abi) = self.view_as {
            kernel.layout = kernel.layout.projected(abi);
            object.info.version = kernel.layout.version;
        }
        object.entries.push((self.digest)(Picked { kernel, metadata, names: &self.names }));
        object.fits.push(fit);
    }

    fn read_object(
        &self,
        code: &CodeObject,
        place: (Arc<Bookmark>, usize),
        is_wanted: bool,
    ) -> Item<E> {
        let mut object = Object::new(code.info.clone());
        object.place_in_unit = (!code.is_assembly()).then_some(place);
        let target = code.info.target.as_deref();
        if !is_wanted {
            return Item::Skipped(object);
        }
        if !self.selection.takes_target(target) {
            // Damage may have taken the very target that is asked for.
            object.problem = target.is_none().then(|| code.kernels().problem).flatten();
            return if object.is_damaged() {
                Item::Selected(object)
            } else {
                Item::Skipped(object)
            };
        }
        // `check` must meet all damage, so only it reads metadata that cannot hold the name.
        let mangled = self.selection.mangled().filter(|_| self.detail != Detail::Examined);
        if mangled.is_some_and(|name| code.lacks_name(name)) {
            object.has_kernels = true;
        } else {
            self.read_kernels(code, &mut object);
        }
        Item::Selected(object)
    }

    fn read_kernels(&self, code: &CodeObject, object: &mut Object<E>) {
        let mut listing = code.kernels();
        object.has_kernels = !listing.kernels.is_empty();
        object.problem = listing.problem.take();
        let mut kernels = std::mem::take(&mut listing.kernels);
        let (mut places, mut fits, mut all) = (Vec::new(), Vec::new(), 0..);
        kernels.retain(|kernel| {
            let (place, fit) = (all.next(), self.fit(kernel));
            places.extend(fit.and(place));
            fits.extend(fit);
            fit.is_some()
        });

        let mut texts = Vec::new();
        match self.detail {
            _ if kernels.is_empty() => {}
            Detail::Listing => {}
            Detail::Metadata => texts = raw_metadata(code, &listing, &places, &kernels),
            Detail::Layout | Detail::Examined | Detail::Drawn => {
                self.complete(code, &mut kernels, &fits);
            }
        }
        let mut texts = texts.into_iter();
        for (kernel, fit) in kernels.into_iter().zip(fits) {
            self.add(object, kernel, fit, texts.next().unwrap_or_default());
        }
    }

    fn complete(&self, code: &CodeObject, kernels: &mut [Kernel], fits: &[Fit]) {
        if self.examines(kernels, fits) {
            code.examine(kernels);
        } else {
            code.load_preload(kernels);
            code.load_debug_info(kernels);
            code.load_openmp(kernels);
        }
        for kernel in kernels.iter_mut().filter(|kernel| kernel.layout.lacks_types()) {
            self.names.demangle(&kernel.name).label(&mut kernel.layout);
        }
    }

    fn examines(&self, kernels: &[Kernel], fits: &[Fit]) -> bool {
        if self.detail != Detail::Drawn {
            return self.detail == Detail::Examined;
        }
        let mut drawn = self.drawn.lock().unwrap_or_else(PoisonError::into_inner);
        for (kernel, _) in kernels.iter().zip(fits).filter(|&(_, &fit)| fit == Fit::Exact) {
            if drawn.len() > MOST_DRAWN {
                break;
            }
            drawn.insert(kernel.name.clone());
        }
        drawn.len() <= MOST_DRAWN
    }
}

/// `places` are those of `kernels` in the listing.
fn raw_metadata(
    code: &CodeObject,
    listing: &Listing,
    places: &[usize],
    kernels: &[Kernel],
) -> Vec<String> {
    let documents = code.metadata();
    let metadata = Metadata::parse(&documents);
    let places = places.iter().filter_map(|&place| listing.place_in_metadata(place));
    places
        .zip(code.descriptors(kernels))
        .map(|(place, descriptor)| metadata.of_kernel(place, descriptor.as_ref()))
        .collect()
}
