//! A unit of work: one code object, one compressed bundle, or a text.

use alloc::{boxed::Box, string::String, vec::Vec};

use super::member::Within;
use super::{Units, Zstd, budget, compressed};
use crate::assembly::{self, Module};
use crate::source::Window;
use crate::{CodeObject, Foreign, ObjectInfo, Problem, Source, limits};

/// A handle to part of a file. It borrows nothing, so it can be kept or sent to another thread.
#[derive(Clone, Debug)]
pub struct Unit {
    pub(super) offset: u64,
    pub(super) size: u64,
    pub(super) payload: Payload,
    pub(super) bundle_id: Option<String>,
    pub(super) member: Option<String>,
    pub(super) within: Within,
    /// What Triton's side files say of it.
    pub(super) beside: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Payload {
    Elf,
    Compressed(compressed::Header),
    /// A file with nothing else in it.
    Text,
    Foreign(Foreign),
    Damaged(Problem),
}

/// A unit after its costly step: a bundle expanded, or text parsed.
pub struct Opened {
    unit: Unit,
    held: Held,
}

enum Held {
    Nothing,
    Expanded(Vec<u8>),
    Modules(Vec<Module>),
}

#[expect(clippy::large_enum_variant, reason = "one is alive at a time, and nearly all are objects")]
pub enum Found<'a> {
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
        let (within, beside) = Default::default();
        Self { offset: window.start, size: window.size, payload, bundle_id, member, within, beside }
    }

    /// Where the unit starts in the file, as a measure of progress.
    pub fn offset(&self) -> u64 {
        self.within.packings.first().map_or(self.offset, |packing| packing.start)
    }

    /// The memory that opening it takes, if it is a compressed bundle.
    pub fn expanded_size(&self) -> Option<u64> {
        let Payload::Compressed(header) = &self.payload else { return None };
        Some(header.expanded_size)
    }

    /// `source` is the one that this unit was found in.
    pub fn open(&self, source: &dyn Source, zstd: &mut dyn Zstd) -> Opened {
        let mut unit = self.clone();
        if let Err(problem) = unit.within.restore(source) {
            unit.payload = Payload::Damaged(problem);
        }
        unit.expand(unit.within.source(source), zstd)
    }

    fn expand(&self, source: &dyn Source, zstd: &mut dyn Zstd) -> Opened {
        let window = self.window(source);
        let held = match self.payload {
            Payload::Compressed(header) => {
                header.expand(window, zstd).map(Held::Expanded).map_err(Payload::Damaged)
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
        if let Held::Expanded(bytes) = self.held {
            zstd.reclaim(bytes);
        }
    }

    /// What the unit holds, in file order. `source` is the one that it was opened from.
    pub fn contents<'a>(
        &'a self,
        source: &'a dyn Source,
    ) -> Box<dyn Iterator<Item = Found<'a>> + 'a> {
        let unit = &self.unit;
        let label = |mut found: Found<'a>| {
            if let Found::Object(object) = &mut found {
                object.beside = &unit.beside;
            }
            found
        };
        match &self.held {
            Held::Nothing => Box::new(core::iter::once(label(unit.clone().found(
                unit.within.source(source),
                unit.info(),
                false,
            )))),
            Held::Expanded(bytes) => Box::new(Units::of_expanded(bytes).map(move |inner| {
                let info = ObjectInfo { bundle_id: inner.bundle_id.clone(), ..unit.info() };
                inner.found(bytes, info, true)
            })),
            Held::Modules(modules) => Box::new(
                modules
                    .iter()
                    .map(|module| Found::Object(CodeObject::of_assembly(module, unit.info())))
                    .enumerate()
                    .map(move |(place, found)| if place == 0 { label(found) } else { found }),
            ),
        }
    }
}

/// The modules of assembly text, or what the text is instead. Binary data has no modules.
fn read_text(file: Window) -> Result<Result<Vec<Module>, Payload>, Problem> {
    let decode =
        |window: Window| window.bytes().map(|bytes| crate::text::decode(&bytes).into_owned());
    if assembly::is_binary(&decode(file.take(4096))?) {
        return Ok(Ok(Vec::new()));
    }
    limits::TEXT_SIZE.check(file.size).map_err(|cause| file.problem(cause))?;
    let text = decode(file)?;
    let mut modules = assembly::read_modules(&text);
    if modules.is_empty() {
        modules = crate::pasted::read_modules(&text);
    }
    Ok(match modules.is_empty().then(|| assembly::identify(&text)).flatten() {
        Some(foreign) => Err(Payload::Foreign(foreign)),
        None => Ok(modules),
    })
}
