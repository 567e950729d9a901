//! Comes back to the code objects that were listed, for all that listing does not read.

use std::rc::Rc;

use kernarg_core::names::Demangled;
use kernarg_core::{CodeObject, Found, Kernel, Listing, Opened, Ruzstd, Unit};

use super::member::Member;
use super::protocol::{Badge, Report};
use super::serve::send;

/// Where to find a code object again.
pub struct Place {
    pub member: &'static Member,
    pub unit: Rc<Unit>,
    pub in_unit: usize,
    pub first_kernel: usize,
}

#[derive(Default)]
pub struct Objects {
    pub zstd: Ruzstd,
    pub places: Vec<Place>,
    checked: usize,
    /// The units last in view and last checked: expanding a bundle again can take a second.
    kept: [Option<(Rc<Unit>, Opened)>; 2],
    /// The kernels of the object last in view, by its place.
    listing: Option<(usize, Rc<Listing>)>,
}

const IN_VIEW: usize = 0;
const CHECKED: usize = 1;

impl Objects {
    pub fn metadata(&mut self, kernel: usize) -> Option<String> {
        let (object, listing, index) = self.holder_of(kernel)?;
        let descriptor = object.descriptors(listing.kernels.get(index..=index)?).pop()?;
        Some(kernarg_render::metadata::of_kernel(
            &object.metadata(),
            listing.place_in_metadata(index)?,
            descriptor.as_ref(),
        ))
    }

    pub fn examine(&mut self, kernel: usize) -> Option<Kernel> {
        let (object, listing, index) = self.holder_of(kernel)?;
        let mut one = [listing.kernels.get(index)?.clone()];
        object.examine(&mut one);
        let [mut kernel] = one;
        Demangled::new(&kernel.name).label(&mut kernel.layout);
        Some(kernel)
    }

    /// Whether there is more to check.
    pub fn check_while(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        let Some(first) = self.places.get(self.checked).map(|place| place.first_kernel) else {
            self.kept[CHECKED] = None;
            return false;
        };
        let mut badges = Vec::new();
        while self.checked < self.places.len() && has_time() {
            let Some(object) = self.object(self.checked, CHECKED) else { return false };
            let mut kernels = object.kernels().kernels;
            object.examine(&mut kernels);
            badges.extend(kernels.iter().map(Badge::of));
            self.checked += 1;
        }
        send(&Report::Badges { first, badges });
        true
    }

    /// A kernel's code object, that object's kernels, and its place among them.
    fn holder_of(&mut self, kernel: usize) -> Option<(CodeObject<'_>, Rc<Listing>, usize)> {
        let after = self.places.partition_point(|place| place.first_kernel <= kernel);
        let place = after.checked_sub(1)?;
        let index = kernel - self.places[place].first_kernel;
        let listing = match self.listing.take() {
            Some((listed, listing)) if listed == place => listing,
            _ => self.object(place, IN_VIEW)?.kernels().into(),
        };
        self.listing = Some((place, listing.clone()));
        Some((self.object(place, IN_VIEW)?, listing, index))
    }

    fn object(&mut self, index: usize, slot: usize) -> Option<CodeObject<'_>> {
        let (place, kept) = (&self.places[index], &mut self.kept[slot]);
        kept.take_if(|(unit, _)| !Rc::ptr_eq(unit, &place.unit));
        let (_, opened) = kept.get_or_insert_with(|| {
            (place.unit.clone(), place.unit.open(&place.member.source, &mut self.zstd))
        });
        match opened.contents(&place.member.source).nth(place.in_unit)? {
            Found::Object(object) => Some(object),
            Found::Foreign(_) => None,
        }
    }
}
