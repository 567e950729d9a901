//! The units of one file among many, in a zip file or a folder.

use alloc::{string::String, sync::Arc, vec::Vec};

use super::budget::Expansion;
use super::scan::Units;
use super::task::Place;
use super::unit::{Payload, Unit};
use super::zip::{Member, Packing};
use crate::source::Window;
use crate::{Cause, Foreign, Problem, Source, limits};

/// The zip member whose bytes a unit's offsets count in.
#[derive(Clone, Default)]
pub(super) struct Within {
    /// The way to those bytes from the file, outermost zip file first.
    pub packings: Vec<Packing>,
    pub bytes: Option<Arc<Vec<u8>>>,
}

impl core::fmt::Debug for Within {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.packings.fmt(f)
    }
}

impl Within {
    /// Expands the member again, if its bytes were released.
    pub fn restore(&mut self, file: &dyn Source) -> Result<(), Problem> {
        if self.bytes.is_none() {
            let mut bytes = None;
            for packing in &self.packings {
                let outer = bytes.as_ref().map_or(file, |bytes: &Vec<u8>| bytes);
                bytes = Some(packing.expand(Window::whole(outer))?);
            }
            self.bytes = bytes.map(Arc::new);
        }
        Ok(())
    }

    pub fn source<'a>(&'a self, file: &'a dyn Source) -> &'a dyn Source {
        self.bytes.as_ref().map_or(file, |bytes| &**bytes)
    }
}

impl Unit {
    /// This unit as part of the file `name`, among others. `None` if it is nothing to speak of
    /// there: code for another device, or text that is not named as assembly.
    pub fn among_others(self, name: &str) -> Option<Self> {
        let is_wanted = match &self.payload {
            Payload::Foreign(foreign) => matches!(foreign, Foreign::MovedToKpack { .. }),
            Payload::Text => self.member.is_some() || name.ends_with(".s") || name.ends_with(".S"),
            _ => true,
        };
        is_wanted.then(|| self.inside(name))
    }

    /// This unit, with `name` put before its member's name.
    pub fn inside(self, name: &str) -> Self {
        Self { member: Some(joined(Some(name), self.member.as_deref())), ..self }
    }

    /// Labels its kernels from the texts of [Triton's side files](crate::triton::side_files).
    pub fn beside(self, texts: &[String]) -> Self {
        // Triton's file is one code object. Any number of others must not each get a copy.
        if texts.is_empty() || self.offset > 0 {
            return self;
        }
        Self { beside: texts.iter().map(|text| crate::triton::essence(text)).collect(), ..self }
    }

    /// A handle to keep: it holds no expanded zip member, so opening it expands that again.
    pub fn released(&self) -> Self {
        let within = Within { packings: self.within.packings.clone(), bytes: None };
        Self { within, ..self.clone() }
    }

    /// If this stands for kernels that were moved to kpack archives: the library's name there, and
    /// their paths from the library's folder, in which `@GFXARCH@` stands for any target.
    pub fn kpack_reference(&self) -> Option<(&str, &[String])> {
        match &self.payload {
            Payload::Foreign(Foreign::MovedToKpack { library, paths }) => Some((library, paths)),
            _ => None,
        }
    }

    /// For a unit of a kpack archive, whether it is `library`'s, or damage that could be.
    pub fn is_of_library(&self, library: &str) -> bool {
        self.member.as_deref().is_none_or(|key| {
            key == library || key.rsplit_once('#').is_some_and(|(name, _)| name == library)
        })
    }
}

pub(super) fn joined(outer: Option<&str>, inner: Option<&str>) -> String {
    outer.into_iter().chain(inner).collect::<Vec<_>>().join("/")
}

/// What is left for the members of zip files.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub expansion: Expansion,
    /// Inside a member, what zip files within it may still expand to: all of that is held at once.
    pub held: Option<u64>,
}

/// Parsing text takes about so many times its size in memory, at worst.
const TEXT_WEIGHT: u64 = 16;

/// Expands a member and finds its units.
pub(super) fn units(
    source: Window,
    member: &Member,
    place: &Place,
    room: &mut Room,
) -> Result<Vec<Unit>, Problem> {
    let packing = member.packing.clone()?;
    let refusal = |cause: Cause| cause.at(packing.start);
    let held = room.held.unwrap_or(limits::MEMBER_SIZE.max).checked_sub(packing.expanded_size);
    if held.is_none() {
        return Err(refusal(limits::MEMBER_SIZE.exceeded()));
    }
    let side_size: u64 = member.beside.iter().map(|side| side.expanded_size).sum();
    room.expansion.spend(packing.expanded_size + side_size).map_err(refusal)?;
    room.held = room.held.and(held);
    let bytes = Arc::new(packing.expand(source)?);
    let mut inner = Units::of_member(&*bytes, place, Room { held, ..*room });
    let found: Vec<Unit> = inner.by_ref().collect();
    *room = Room { held: room.held.and(inner.room.held), ..inner.room };

    let texts: Vec<String> = (member.beside.iter())
        .filter_map(|packing| String::from_utf8(packing.expand(source).ok()?).ok())
        .map(|text| crate::triton::essence(&text))
        .collect();
    let name = joined(place.member.as_deref(), Some(&member.name));
    let labels = name.len() + texts.iter().map(String::len).sum::<usize>();
    room.expansion.spend(found.len() as u64 * labels as u64).map_err(refusal)?;
    let mut adopted = Vec::new();
    for unit in found.into_iter().filter_map(|unit| unit.among_others(&name)) {
        let mut unit = unit.beside(&texts);
        if matches!(unit.payload, Payload::Text) && unit.within.packings.is_empty() {
            room.expansion.spend(TEXT_WEIGHT * unit.size).map_err(refusal)?;
        }
        unit.within.packings.insert(0, packing);
        unit.within.bytes.get_or_insert_with(|| bytes.clone());
        adopted.extend((!place.has_kpack || unit.kpack_reference().is_none()).then_some(unit));
    }
    Ok(adopted)
}
