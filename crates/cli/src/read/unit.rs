//! The work that one thread does on one unit of a file.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use kernarg_core::{CodeObject, Foreign, Found, Kernel, Zstd};
use kernarg_render::metadata::Metadata;

use super::names::Names;
use super::{Detail, Entry, MOST_DRAWN, Object};
use crate::places::{Bookmark, Work};
use crate::selection::{Fit, Selection};

pub enum Item {
    Selected(Object),
    /// A code object that the selection leaves out, so its kernels were not read.
    Skipped(Object),
    Foreign(Foreign),
}

pub struct Reader<'a> {
    selection: &'a Selection,
    detail: Detail,
    names: Names,
    /// The first names that fit exactly, for [`Detail::Drawn`].
    drawn: Mutex<HashSet<String>>,
}

impl<'a> Reader<'a> {
    pub fn new(selection: &'a Selection, detail: Detail) -> Self {
        Self { selection, detail, names: Names::default(), drawn: Mutex::default() }
    }

    /// `only` picks one code object by its place in this unit.
    pub fn read(&self, work: &Work, zstd: &mut Libzstd, only: Option<usize>) -> Vec<Item> {
        let opened = work.unit.open(&*work.source, zstd);
        let bookmark = Arc::new(work.bookmark());
        let mut place = 0;
        let read = |found| match found {
            Found::Foreign(foreign) => Item::Foreign(foreign),
            Found::Object(code) => {
                let is_wanted = only.is_none_or(|only| only == place);
                let item = self.read_object(&code, (bookmark.clone(), place), is_wanted);
                place += 1;
                item
            }
        };
        opened.contents(&*work.source).map(read).collect()
    }

    fn examines<'k>(&self, chosen: impl Iterator<Item = (&'k Kernel, Fit)>) -> bool {
        if self.detail != Detail::Drawn {
            return self.detail == Detail::Examined;
        }
        let mut drawn = self.drawn.lock().unwrap_or_else(PoisonError::into_inner);
        for (kernel, _) in chosen.filter(|&(_, fit)| fit == Fit::Exact) {
            if drawn.len() > MOST_DRAWN {
                break;
            }
            drawn.insert(kernel.name.clone());
        }
        drawn.len() <= MOST_DRAWN
    }

    fn read_object(
        &self,
        code: &CodeObject,
        place: (Arc<Bookmark>, usize),
        is_wanted: bool,
    ) -> Item {
        let mut object = Object {
            index: 0,
            info: code.info.clone(),
            problem: None,
            entries: Vec::new(),
            has_kernels: false,
            place_in_unit: (!code.is_assembly()).then_some(place),
        };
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

        let mut listing = code.kernels();
        object.has_kernels = !listing.kernels.is_empty();
        let (mut kernels, mut chosen) = (Vec::new(), Vec::new());
        let all = std::mem::take(&mut listing.kernels).into_iter().enumerate();
        for (index, kernel) in all.filter(|(_, kernel)| self.selection.may_fit(kernel)) {
            let demangled = self.names.demangle(&kernel.name);
            if let Some(fit) = self.selection.fit(&kernel, &demangled) {
                kernels.push(kernel);
                chosen.push((index, demangled, fit));
            }
        }

        let mut texts = vec![String::new(); kernels.len()];
        match self.detail {
            _ if kernels.is_empty() => {}
            Detail::Listing => {}
            Detail::Layout | Detail::Examined | Detail::Drawn => {
                let fits = chosen.iter().map(|(.., fit)| *fit);
                if self.examines(kernels.iter().zip(fits)) {
                    code.examine(&mut kernels);
                } else {
                    code.load_preload(&mut kernels);
                    code.load_debug_info(&mut kernels);
                    code.load_openmp(&mut kernels);
                }
                for (kernel, (_, demangled, _)) in kernels.iter_mut().zip(&chosen) {
                    demangled.label(&mut kernel.layout);
                }
            }
            Detail::Metadata => {
                let documents = code.metadata();
                let metadata = Metadata::parse(&documents);
                let places = chosen.iter().filter_map(|(at, ..)| listing.place_in_metadata(*at));
                texts = places
                    .zip(code.descriptors(&kernels))
                    .map(|(place, descriptor)| metadata.of_kernel(place, descriptor.as_ref()))
                    .collect();
            }
        }
        object.problem = listing.problem;
        object.entries = (kernels.into_iter().zip(chosen).zip(texts))
            .map(|((kernel, (_, demangled, fit)), metadata)| Entry {
                kernel,
                demangled,
                metadata,
                fit,
            })
            .collect();
        Item::Selected(object)
    }
}

/// The C decoder, about three times as fast as the core's own.
#[derive(Default)]
pub struct Libzstd(zstd::bulk::Decompressor<'static>);

impl Zstd for Libzstd {
    fn expand(&mut self, frame: &[u8], size: usize) -> Result<Vec<u8>, String> {
        // The decoder would take what follows the frame for another one.
        let length = zstd::zstd_safe::find_frame_compressed_size(frame)
            .map_err(zstd::zstd_safe::get_error_name)?;
        let mut expanded = Vec::new();
        expanded.try_reserve_exact(size).map_err(|error| error.to_string())?;
        let done = self.0.decompress_to_buffer(&frame[..length], &mut expanded);
        done.map(|_| expanded).map_err(|error| error.to_string())
    }
}
