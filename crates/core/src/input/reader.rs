//! Reads the selected kernels of one code object.

use alloc::{sync::Arc, vec::Vec};

use super::detail::Picked;
use super::pool::Known;
use super::{Detail, Fit, Kernels, Names, Object, ObjectId, OpenUnit, Selection};
use crate::binary::container::Found;
use crate::binary::{CodeObject, Listing, Source};
use crate::formats::SavedObject;
use crate::model::abi::Abi;
use crate::model::{Foreign, Kernel};
use crate::types::names::Demangled;

pub(super) enum Item<T> {
    Selected(Object<T>),
    /// A code object that the selection leaves out, so its kernels were not read.
    Skipped(Object<T>),
    Foreign(Foreign),
}

impl<T> Item<T> {
    /// Gives a code object the next number.
    pub fn numbered(mut self, count: &mut usize) -> Self {
        if let Self::Selected(object) | Self::Skipped(object) = &mut self {
            object.index = *count;
            *count += 1;
        }
        self
    }
}

pub(super) struct Reader<'a, K, T> {
    pub selection: &'a Selection,
    pub view_as: Option<Abi>,
    /// Whether metadata is read for its damage, even if it cannot hold the selected name.
    pub meets_all_damage: bool,
    /// The names that an earlier read has demangled. Only their parameters are given.
    pub known_names: Option<&'a Known>,
    pub digest: Digest<'a, K, T>,
}

/// Makes what the caller keeps of each kernel.
pub(super) type Digest<'a, K, T> = &'a (dyn Fn(Kernels<K>, &dyn Names) -> Vec<T> + Sync);

struct KnownFirst<'a>(Option<&'a Known>, &'a dyn Names);

impl KnownFirst<'_> {
    fn known(&self, name: &str) -> Option<Arc<Demangled>> {
        self.0?.params_of(name)
    }
}

impl Names for KnownFirst<'_> {
    fn demangle(&self, name: &str) -> Arc<Demangled> {
        self.known(name).unwrap_or_else(|| self.1.demangle(name))
    }

    fn demangle_unless_taken(&self, name: &str) -> Option<Arc<Demangled>> {
        self.known(name).or_else(|| self.1.demangle_unless_taken(name))
    }
}

impl<K: Detail, T> Reader<'_, K, T> {
    /// `is_wanted` says whether a code object at this place has the selected number.
    pub fn read<S: Source>(
        &self,
        unit: &OpenUnit<S>,
        place: usize,
        is_wanted: bool,
        names: &dyn Names,
    ) -> Item<T> {
        let code = match unit.get(place).expect("the place is in the unit") {
            Found::Object(code) => code,
            Found::Foreign(foreign) => return Item::Foreign(foreign),
        };
        let id = ObjectId {
            unit: unit.bookmark.clone(),
            place,
            is_machine_code: code.is_machine_code(),
        };
        let mut object = Object::new(code.info.clone(), Some(id));
        let target = code.info.target.as_deref();
        if !is_wanted {
            object.problem = code.fault();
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
        let verbatim = self.selection.verbatim_name().filter(|_| !self.meets_all_damage);
        if verbatim.is_some_and(|name| code.lacks_name(name)) {
            object.has_kernels = true;
        } else {
            self.read_kernels(&code, &mut object, &KnownFirst(self.known_names, names));
        }
        Item::Selected(object)
    }

    pub fn read_saved(&self, saved: &SavedObject, names: &dyn Names) -> Item<T> {
        let mut object = Object::new(saved.info.clone(), None);
        object.index = saved.index;
        object.problem = saved.problem.clone();
        object.has_kernels = !saved.kernels.is_empty();
        if self.selection.object.is_some_and(|wanted| wanted != saved.index) {
            return Item::Skipped(object);
        }
        if self.selection.takes_target(object.info.target.as_deref()) {
            let fitting =
                |kernel| Some((self.fit(kernel, names)?, K::of_saved(Kernel::clone(kernel))));
            let (fits, kernels) = saved.kernels.iter().filter_map(fitting).unzip();
            self.add(&mut object, Kernels::of_whole(kernels), fits, names);
        } else if object.info.target.is_some() || !object.is_damaged() {
            // Otherwise damage may have taken the very target that is asked for.
            return Item::Skipped(object);
        }
        Item::Selected(object)
    }

    fn fit(&self, kernel: &Kernel, names: &dyn Names) -> Option<Fit> {
        self.selection.fit_on_demand(kernel, || names.demangle(&kernel.name))
    }

    fn read_kernels(&self, code: &CodeObject, object: &mut Object<T>, names: &dyn Names) {
        let mut listing = code.kernels_sharing_args();
        object.has_kernels = !listing.kernels.is_empty();
        object.problem = listing.problem.take();
        let fits: Vec<_> = listing.kernels.iter().map(|kernel| self.fit(kernel, names)).collect();
        let is_kept: Vec<_> = fits.iter().map(Option::is_some).collect();
        if !is_kept.contains(&true) {
            return;
        }
        let kept = (0..fits.len()).filter(|&index| is_kept[index]);
        let places = kept.filter_map(|index| listing.place_in_metadata(index)).collect();
        let Listing { mut kernels, mut args, .. } = listing;
        let mut marks = is_kept.iter();
        kernels.retain(|_| marks.next() == Some(&true));
        args.retain(&is_kept);
        let mut shared = args.into();
        match K::read(Picked { code, kernels, shared: &mut shared, places, names }) {
            Ok(kernels) => {
                let fits = fits.into_iter().flatten().collect();
                self.add(object, Kernels::new(kernels, shared), fits, names)
            }
            Err(problem) => object.problem = Some(problem),
        }
    }

    fn add(&self, object: &mut Object<T>, mut all: Kernels<K>, fits: Vec<Fit>, names: &dyn Names) {
        if let Some(abi) = self.view_as {
            all = all.projected(abi);
            object.info.version =
                all.kernels.last().map_or(object.info.version, |it| it.layout.version);
        }
        object.debug_info_loss = all.kernels.iter().find_map(|it| it.debug_info_loss.clone());
        object.kernels = (self.digest)(all, names);
        object.fits = fits;
    }
}
