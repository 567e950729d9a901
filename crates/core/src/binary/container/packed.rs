//! The walk through a compressed file or a zip member, inside the walk of what holds it.

use alloc::{string::String, sync::Arc, vec::Vec};
use core::ops::Range;

use super::blocks::Excerpt;
use super::budget::Expansion;
use super::file_names::suggests_no_kernel;
use super::scan::Scanner;
use super::stream::{Expanded, Measure, Packing, Stream};
use super::task::{Enclosure, Step};
use super::unit::{Payload, Unit};
use super::{aks2, archive};
use crate::binary::Source;
use crate::binary::source::Window;
use crate::model::{Cause, Problem};
use crate::types::triton;

/// Parsing text takes about so many times as long as expanding it.
const TEXT_WEIGHT: u64 = 16;

/// Compressed bytes, and what their container says of them.
#[derive(Clone)]
pub(super) struct Packed {
    pub packing: Packing,
    /// What a zip file lists for a member.
    pub listed: Option<Listed>,
    /// The directory that an AOTriton archive starts with.
    pub directory: Option<aks2::Directory>,
    /// The files that Triton wrote beside it.
    pub beside: Vec<Packed>,
}

#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub size: u64,
    pub crc: u32,
}

impl Packed {
    pub fn new(packing: Packing) -> Self {
        Self { packing, listed: None, directory: None, beside: Vec::new() }
    }

    /// Takes the first pass, during which `look` may read ahead. Gives the damage that ends the
    /// stream, if the bytes before it can be trusted.
    fn open(
        &self,
        outer: &dyn Source,
        expansion: &mut Expansion,
        look: impl FnOnce(&Expanded),
    ) -> Result<(Stream, Option<Cause>), Cause> {
        let Packing { codec, size: packed_size, .. } = self.packing;
        let allowance = match self.listed {
            Some(Listed { size, .. }) => expansion.spend(size).map(|()| size)?,
            None => expansion.share_of(packed_size)?,
        };
        let stream = Stream::new(self.packing, allowance);
        look(&stream.within(outer));
        let Measure { size, crc, end } = stream.within(outer).measure();
        if self.listed.is_none() {
            expansion.spend(size.min(allowance))?;
        }
        match (end.and_then(Result::err), self.listed) {
            (Some(cause @ (Cause::Io(_) | Cause::OutOfMemory)), _) => Err(cause),
            (None, Some(listed)) if crc.finalize() == listed.crc => Ok((stream, None)),
            (Some(cause @ Cause::PastLimit { .. }), Some(_)) if size <= allowance => Err(cause),
            (_, Some(_)) => Err(codec.fails_checksum()),
            (None, None) => Ok((stream, None)),
            (Some(cause @ Cause::CutOff { .. }), None) => Ok((stream, Some(cause))),
            (Some(cause), None) if cause == codec.has_stray_end() => Ok((stream, Some(cause))),
            (Some(cause), None) => Err(cause),
        }
    }

    /// One that is damaged gives no names.
    fn side_texts(
        &self,
        outer: &dyn Source,
        expansion: &mut Expansion,
    ) -> Result<Vec<String>, Cause> {
        let mut texts = Vec::new();
        for side in &self.beside {
            match side.open(outer, expansion, |_| {}) {
                Ok((stream, _)) => {
                    let expanded = stream.within(outer);
                    let bytes =
                        Window::whole(&expanded).bytes().map_err(|problem| problem.cause)?;
                    texts.extend(str::from_utf8(&bytes).map(triton::essence));
                }
                Err(cause @ Cause::PastLimit { .. }) => return Err(cause),
                Err(_) => {}
            }
        }
        Ok(texts)
    }

    /// Whether damage to it is nothing to speak of, as in a man page.
    pub fn is_document(&self, name: Option<&str>) -> bool {
        self.listed.is_none() && self.directory.is_none() && name.is_some_and(suggests_no_kernel)
    }
}

pub(super) struct PackedWalk {
    stream: Stream,
    scanner: Scanner,
    /// Its name in the archive that holds it.
    member: Option<String>,
    side_texts: Vec<String>,
    /// What is reported after its units.
    damage: Option<Cause>,
    /// Whether that is reported even if it has no units.
    may_hide_kernels: bool,
}

impl PackedWalk {
    /// `name` is that of the file `outer`, if it is one among others.
    pub fn start(
        packed: &Packed,
        outer: &dyn Source,
        enclosure: &Enclosure,
        name: Option<&str>,
        expansion: &mut Expansion,
    ) -> Result<Self, Cause> {
        let name = enclosure.member.as_deref().or(name);
        let first_step = packed.directory.map_or(Step::File, Step::Aks2);
        let mut scanner = Scanner::of_stream(first_step, enclosure, name);
        // Listing such an archive takes a pass, which may as well be the first.
        let (stream, damage) = packed.open(outer, expansion, |expanded| {
            if archive::has_scattered_list(&expanded.head()) {
                scanner.list_ahead(expanded);
            }
        })?;
        scanner.start_at_size(stream.within(outer).size(), damage.is_some());
        Ok(Self {
            stream,
            scanner,
            member: enclosure.member.clone(),
            side_texts: packed.side_texts(outer, expansion)?,
            damage,
            may_hide_kernels: !packed.is_document(name),
        })
    }

    pub fn next(&mut self, outer: &dyn Source, expansion: &mut Expansion) -> Option<Unit> {
        let packing = self.stream.packing;
        while let Some(unit) = self.scanner.next(&self.stream.within(outer), expansion) {
            let Some(unit) = unit.among_others(self.member.as_deref()) else { continue };
            self.may_hide_kernels = true;
            match self.adopt(unit, outer, expansion) {
                Ok(unit) => return Some(unit),
                Err(cause) => {
                    self.scanner.give_up();
                    self.damage = Some(cause);
                }
            }
        }
        let damage = self.damage.take().filter(|_| self.may_hide_kernels)?;
        let window = Window { source: outer, start: packing.start, size: packing.size };
        Some(Unit::new(window, Payload::Damaged(window.problem(damage)), None, self.member.clone()))
    }

    /// Makes a unit of the expanded bytes one of `outer`.
    fn adopt(
        &self,
        unit: Unit,
        outer: &dyn Source,
        expansion: &mut Expansion,
    ) -> Result<Unit, Cause> {
        let expanded = self.stream.within(outer);
        let packing = self.stream.packing;
        let mut unit = unit.beside(&self.side_texts);
        let labels = self.member.iter().chain(&self.side_texts).map(String::len).sum::<usize>();
        expansion.spend(labels as u64)?;
        if unit.within.packings.is_empty() && unit.needs_bytes() {
            let is_text = matches!(unit.payload, Payload::Text);
            // Text that is a whole input is read as it is opened: it may be a long log.
            if !is_text || self.scanner.is_among_others() || unit.member.is_some() {
                expansion.spend(if is_text { TEXT_WEIGHT * unit.size } else { 0 })?;
                match expanded.excerpt(unit.range()) {
                    Ok(bytes) => unit.within.bytes = Some(Arc::new(bytes)),
                    Err(cause) => unit.payload = Payload::Damaged(cause.at(unit.offset)),
                }
            }
        }
        let share = u128::from(unit.progress) * u128::from(packing.size);
        unit.progress = packing.start + (share / u128::from(expanded.size().max(1))) as u64;
        unit.within.packings.insert(0, packing);
        Ok(unit)
    }
}

/// The expanded bytes that a unit's offsets count in.
#[derive(Clone, Default)]
pub(super) struct Within {
    /// The way to those bytes from the file, the outermost first.
    pub packings: Vec<Packing>,
    /// The unit's own part of them.
    pub bytes: Option<Arc<Excerpt>>,
}

impl core::fmt::Debug for Within {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.packings.fmt(f)
    }
}

impl Within {
    /// Expands `range` again, if its bytes were released.
    pub fn restore(&mut self, file: &dyn Source, range: Range<u64>) -> Result<(), Problem> {
        if let (None, Some((&last, outer))) = (&self.bytes, self.packings.split_last()) {
            let start = range.start;
            let bytes = through(outer, file, |outer| {
                Stream::new(last, u64::MAX).within(outer).excerpt(range)
            });
            self.bytes = Some(Arc::new(bytes.map_err(|cause| cause.at(start))?));
        }
        Ok(())
    }

    /// For bytes that are held or need no expanding.
    pub fn source<'a>(&'a self, file: &'a dyn Source) -> &'a dyn Source {
        self.bytes.as_ref().map_or(file, |bytes| &**bytes)
    }

    /// Lends the bytes, and holds none that it did not hold before.
    pub fn lend<T>(&self, file: &dyn Source, read: impl FnOnce(&dyn Source) -> T) -> T {
        match &self.bytes {
            Some(bytes) => read(&**bytes),
            None => through(&self.packings, file, read),
        }
    }
}

fn through<T>(packings: &[Packing], file: &dyn Source, read: impl FnOnce(&dyn Source) -> T) -> T {
    match packings.split_first() {
        Some((&first, rest)) => through(rest, &Stream::new(first, u64::MAX).within(file), read),
        None => read(file),
    }
}
