//! Comes back to a code object, for what an earlier read left out.

use alloc::{sync::Arc, vec, vec::Vec};

use super::detail::Picked;
use super::{
    Detail, Engine, Error, ErrorKind, Files, Input, Kernels, Names, ObjectId, OpenUnit,
    PendingUnit, Summary,
};
use crate::binary::container::Found;
use crate::binary::{CodeObject, Listing};
use crate::model::{Kernel, arg_lists::ArgLists};

/// It keeps the last bundle open, since expanding one again can take a second. Its layouts are as
/// built, whatever [`Input::view_as`] says.
pub struct Revisit<'a, F: Files, E> {
    input: &'a Input<F, E>,
    open: Option<OpenUnit<F::File>>,
    /// Of the code object that was last read in the open unit, by its place.
    listing: Option<(usize, Listing)>,
}

impl<'a, F: Files, E: Engine<F::File>> Revisit<'a, F, E> {
    pub(super) fn new(input: &'a Input<F, E>) -> Self {
        Self { input, open: None, listing: None }
    }

    /// The kernel at `index` among all of its code object's.
    pub fn kernel<K: Detail>(&mut self, id: &ObjectId, index: usize) -> Result<K, Error> {
        self.open(id)?;
        let code = object(&self.open, id)?;
        self.listing.take_if(|(place, _)| *place != id.place);
        let (_, listing) = self.listing.get_or_insert_with(|| (id.place, code.kernels()));
        let kernels = vec![listing.kernels.get(index).ok_or_else(changed)?.clone()];
        let places = listing.place_in_metadata(index).into_iter().collect();
        read(&code, kernels, places, &self.input.engine)?.pop().ok_or_else(changed)
    }

    /// Some kernels of a code object, as an earlier read gave them, in more detail.
    pub fn kernels<K: Detail>(&mut self, id: &ObjectId, of: &[Summary]) -> Result<Vec<K>, Error> {
        self.open(id)?;
        let code = object(&self.open, id)?;
        let listing = code.kernels();
        let mut listed = listing.kernels.iter().enumerate();
        let (mut kernels, mut places) = (Vec::new(), Vec::new());
        for wanted in of {
            let (index, kernel) = listed.find(|(_, it)| *it == &**wanted).ok_or_else(changed)?;
            kernels.push(kernel.clone());
            places.extend(listing.place_in_metadata(index));
        }
        read(&code, kernels, places, &self.input.engine)
    }

    /// The code object as a loader takes it.
    pub fn image(&mut self, id: &ObjectId) -> Result<Vec<u8>, Error> {
        self.open(id)?;
        let image = object(&self.open, id)?.image().ok_or_else(changed)?;
        Ok(image.map_err(Error::of_problem)?.into())
    }

    fn open(&mut self, id: &ObjectId) -> Result<(), Error> {
        if self.open.as_ref().is_some_and(|open| Arc::ptr_eq(&open.bookmark, &id.unit)) {
            return Ok(());
        }
        self.open = None;
        self.listing = None;
        let file = self.input.open_file(id.unit.file)?;
        let unit = PendingUnit {
            unit: id.unit.unit.clone(),
            number: id.unit.file,
            file: Some(file),
            read_to: 0,
        };
        self.open.insert(unit.open(&mut *self.input.engine.zstd())).bookmark = id.unit.clone();
        Ok(())
    }
}

fn read<K: Detail>(
    code: &CodeObject,
    mut kernels: Vec<Kernel>,
    places: Vec<usize>,
    names: &dyn Names,
) -> Result<Vec<K>, Error> {
    let mut shared = ArgLists::take_from(&mut kernels).into();
    let read = K::read(Picked { code, kernels, shared: &mut shared, places, names });
    Ok(Kernels::new(read.map_err(Error::of_problem)?, shared).map(|kernel| kernel))
}

fn object<'a, S: crate::binary::Source>(
    open: &'a Option<OpenUnit<S>>,
    id: &ObjectId,
) -> Result<CodeObject<'a>, Error> {
    match open.as_ref().and_then(|open| open.get(id.place)) {
        Some(Found::Object(code)) => code.fault().map_or(Ok(code), |it| Err(Error::of_problem(it))),
        _ => Err(changed()),
    }
}

fn changed() -> Error {
    Error::new(ErrorKind::Invalid, "it changed while it was being read. Try again")
}
