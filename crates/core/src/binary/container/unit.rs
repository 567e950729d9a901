//! A unit of work: one code object, one compressed bundle, or a text.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use super::packed::Within;
use super::{Expansion, Scanner, Zstd, budget, compressed};
use crate::binary::assembly::Module;
use crate::binary::source::Window;
use crate::binary::text_file::{self, TextFile};
use crate::binary::{CodeObject, Source};
use crate::model::{Foreign, ObjectInfo, Problem};

/// A handle to part of a file. It borrows nothing, so it can be kept or sent to another thread.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Unit {
    pub(super) offset: u64,
    pub(super) size: u64,
    /// How far into the file it lies, even if it is compressed there.
    pub progress: u64,
    pub(super) payload: Payload,
    pub(super) bundle_id: Option<String>,
    pub(super) member: Option<String>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) within: Within,
    /// What Triton's side files say of it.
    pub(super) beside: Vec<String>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Payload {
    Elf,
    Compressed(compressed::Header),
    /// A file with nothing else in it.
    Text,
    Foreign(Foreign),
    Damaged(Problem),
}

/// A unit after its costly step: a bundle expanded, or text parsed.
pub(crate) struct Opened {
    unit: Unit,
    held: Held,
}

enum Held {
    Nothing,
    /// A bundle's bytes, and the units in them.
    Expanded(Vec<u8>, Vec<Unit>),
    Modules(Vec<Module>),
}

#[expect(clippy::large_enum_variant, reason = "one is alive at a time, and nearly all are objects")]
pub(crate) enum Found<'a> {
    /// A code object, or the damage that stands in the place of one.
    Object(CodeObject<'a>),
    Foreign(Foreign),
}

impl Unit {
    pub(super) fn new(
        window: Window,
        payload: Payload,
        bundle_id: Option<String>,
        member: Option<String>,
    ) -> Self {
        Self {
            offset: window.start,
            size: window.size,
            progress: window.start,
            payload,
            bundle_id,
            member,
            within: Within::default(),
            beside: Vec::new(),
        }
    }

    /// The memory that opening it takes, if it is compressed.
    pub fn expanded_size(&self) -> Option<u64> {
        match &self.payload {
            Payload::Compressed(header) => Some(header.expanded_size),
            _ => self.within.bytes.as_ref().map(|_| self.size),
        }
    }

    /// Whether it lies in its file as it is, so that it can be read without all before it.
    pub fn stands_alone(&self) -> bool {
        self.within.packings.is_empty() && self.within.bytes.is_none()
    }

    /// The bytes that reading it goes through.
    pub fn weight(&self) -> u64 {
        self.expanded_size().unwrap_or(self.size)
    }

    pub(super) fn needs_bytes(&self) -> bool {
        matches!(self.payload, Payload::Elf | Payload::Compressed(_) | Payload::Text)
    }

    pub fn range(&self) -> Range<u64> {
        self.offset..self.offset + self.size
    }

    /// `source` is the one that this unit was found in.
    pub fn open(mut self, source: &dyn Source, zstd: &mut dyn Zstd) -> Opened {
        let range = self.range();
        if matches!(self.payload, Payload::Elf)
            && let Err(problem) = self.within.restore(source, range)
        {
            self.payload = Payload::Damaged(problem);
        }
        self.within.lend(source, |source| self.expand(source, zstd))
    }

    fn expand(&self, source: &dyn Source, zstd: &mut dyn Zstd) -> Opened {
        let window = self.window(source);
        let held = match self.payload {
            Payload::Compressed(header) => {
                header.expand(window, zstd).map_err(Payload::Damaged).map(|bytes| {
                    let mut scanner = Scanner::of_expanded(&bytes);
                    let units =
                        core::iter::from_fn(|| scanner.next(&bytes, &mut Expansion::none()))
                            .map(Unit::unfollowed)
                            .collect();
                    Held::Expanded(bytes, units)
                })
            }
            Payload::Text => read_text(window)
                .unwrap_or_else(|problem| Err(Payload::Damaged(problem)))
                .map(Held::Modules),
            _ => Ok(Held::Nothing),
        };
        match held {
            Ok(held) => Opened { unit: self.clone(), held },
            Err(payload) => Opened { unit: Self { payload, ..self.clone() }, held: Held::Nothing },
        }
    }

    fn window<'a>(&self, source: &'a dyn Source) -> Window<'a> {
        Window::whole(source).skip(self.offset).take(self.size)
    }

    fn info(&self) -> ObjectInfo {
        ObjectInfo {
            bundle_id: self.bundle_id.clone(),
            member: self.member.clone(),
            offset: self.offset,
            ..ObjectInfo::default()
        }
    }

    /// What a unit that needs no opening holds.
    fn found<'a>(self, source: &'a dyn Source, info: ObjectInfo, expanded: bool) -> Found<'a> {
        let window = self.window(source);
        let problem = match self.payload {
            Payload::Elf => return Found::Object(CodeObject::of_elf(window, info, expanded)),
            Payload::Foreign(foreign) => return Found::Foreign(foreign),
            Payload::Damaged(problem) => problem,
            Payload::Compressed(_) | Payload::Text => window.problem(budget::holds_another()),
        };
        Found::Object(CodeObject::unreadable(problem, info, expanded))
    }
}

impl Opened {
    /// Drops it, and offers its memory to the decoder for the next bundle.
    pub fn close(self, zstd: &mut dyn Zstd) {
        if let Held::Expanded(bytes, _) = self.held {
            zstd.reclaim(bytes);
        }
    }

    /// How many things the unit holds.
    pub fn count(&self) -> usize {
        match &self.held {
            Held::Nothing => 1,
            Held::Expanded(_, units) => units.len(),
            Held::Modules(modules) => modules.len(),
        }
    }

    /// The thing at `place`, in file order. `source` is the one that the unit was opened from.
    pub fn get<'a>(&'a self, place: usize, source: &'a dyn Source) -> Option<Found<'a>> {
        let unit = &self.unit;
        let mut found = match &self.held {
            Held::Nothing if place > 0 => return None,
            Held::Nothing => unit.clone().found(unit.within.source(source), unit.info(), false),
            Held::Expanded(bytes, units) => {
                let inner = units.get(place)?.clone();
                let info = ObjectInfo { bundle_id: inner.bundle_id.clone(), ..unit.info() };
                return Some(inner.found(bytes, info, true));
            }
            Held::Modules(modules) => {
                Found::Object(CodeObject::of_assembly(modules.get(place)?, unit.info()))
            }
        };
        if let (Found::Object(object), 0) = (&mut found, place) {
            object.beside = &unit.beside;
        }
        Some(found)
    }
}

/// The modules of assembly text, or what the text is instead. Binary data has no modules.
fn read_text(file: Window) -> Result<Result<Vec<Module>, Payload>, Problem> {
    if text_file::is_binary(file)? {
        return Ok(Ok(Vec::new()));
    }
    Ok(TextFile::open(file)?.read()?.map_err(Payload::Foreign))
}
