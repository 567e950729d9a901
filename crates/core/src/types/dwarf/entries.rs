//! The entries of `.debug_info`, by offset.
//!
//! This uses gimli's unit headers and raw entries. Its `Unit` would also parse line programs, which
//! costs the page their code. Entries refer to each other freely, so every step draws on a budget.

use alloc::{string::String, vec::Vec};
use core::cell::{Cell, RefCell, RefMut};

use gimli::constants::{self as dw, DwAt, DwTag};
use gimli::{Abbreviations, AttributeSpecification, AttributeValue as Value, LittleEndian};
use gimli::{DebugAbbrev, DebugAbbrevOffset, DebugInfo, DebugStrOffsets, DebugStrOffsetsBase};
use gimli::{Encoding, EndianSlice, EntriesRaw, UnitHeader, UnitOffset};

use super::Loss;
use super::functions::{Finder, Form};
use crate::model::limits;

pub type Slice<'a> = EndianSlice<'a, LittleEndian>;

pub const SECTIONS: [&str; 4] =
    [".debug_info", ".debug_abbrev", ".debug_str", ".debug_str_offsets"];

/// The budget is in steps: an attribute, or a byte of an entry or of text.
const STEPS_PER_BYTE: usize = 16;
/// So that one type which never ends leaves steps for the others.
const SHARES: usize = 8;

pub struct Dwarf<'a> {
    units: Vec<Unit<'a>>,
    /// Each with its size in bytes.
    tables: Vec<Option<(Abbreviations, usize)>>,
    /// The last that was needed, with its table and encoding.
    finder: RefCell<Option<((usize, Encoding), Finder)>>,
    strings: &'a [u8],
    string_offsets: DebugStrOffsets<Slice<'a>>,
    steps: Cell<usize>,
    /// The first since it was last taken.
    loss: Cell<Option<Loss>>,
}

struct Unit<'a> {
    header: UnitHeader<Slice<'a>>,
    /// An index into [`Dwarf::tables`].
    table: usize,
    strings_base: Option<DebugStrOffsetsBase>,
}

#[derive(Clone)]
pub struct DebugEntry<'a> {
    pub tag: DwTag,
    /// In the section.
    pub offset: usize,
    unit: usize,
    attributes: &'a [AttributeSpecification],
    /// At the first attribute. Each is decoded when it is asked for.
    cursor: EntriesRaw<'a, Slice<'a>>,
}

impl<'a> DebugEntry<'a> {
    pub fn has(&self, name: DwAt) -> bool {
        self.value(name).is_some_and(|value| value != Value::Flag(false))
    }

    /// `None` also for an expression, as the place of a virtual base class is.
    pub fn number(&self, name: DwAt) -> Option<u64> {
        self.value(name)?.udata_value()
    }

    pub fn signed(&self, name: DwAt) -> Option<i64> {
        self.number(name).map(u64::cast_signed).or_else(|| self.value(name)?.sdata_value())
    }

    fn value(&self, name: DwAt) -> Option<Value<Slice<'a>>> {
        let place = self.attributes.iter().position(|attribute| attribute.name() == name)?;
        let mut cursor = self.cursor.clone();
        cursor.skip_attributes(&self.attributes[..place]).ok()?;
        Some(cursor.read_attribute(self.attributes[place]).ok()?.raw_value())
    }
}

impl<'a> Dwarf<'a> {
    /// Takes the [`SECTIONS`].
    pub fn new([info, abbreviations, strings, string_offsets]: [&'a [u8]; 4]) -> Self {
        let headers: Vec<_> =
            DebugInfo::new(info, LittleEndian).units().map_while(Result::ok).collect();
        let listed: usize = headers.iter().map(UnitHeader::length_including_self).sum();
        let table_start = |header: &UnitHeader<Slice>| header.debug_abbrev_offset().0;
        let mut starts: Vec<usize> = headers.iter().map(table_start).collect();
        starts.sort_unstable();
        starts.dedup();
        // Each table ends where the next starts, so no byte is parsed twice.
        let table = |(index, &start): (usize, &usize)| {
            let end = starts.get(index + 1).map_or(usize::MAX, |&end| end).min(abbreviations.len());
            let section = DebugAbbrev::new(abbreviations.get(start..end)?, LittleEndian);
            Some((section.abbreviations(DebugAbbrevOffset(0)).ok()?, end - start))
        };
        let unit = |header| {
            let table = starts.partition_point(|&start| start < table_start(&header));
            Unit { header, table, strings_base: None }
        };
        let size = info.len() + strings.len();
        let spare = limits::DEBUG_STEPS_PER_BYTE.of(size as u64).min(limits::DEBUG_STEPS.max);
        let mut dwarf = Self {
            tables: starts.iter().enumerate().map(table).collect(),
            units: headers.into_iter().map(unit).collect(),
            finder: None.into(),
            strings,
            string_offsets: Slice::new(string_offsets, LittleEndian).into(),
            steps: size.saturating_mul(STEPS_PER_BYTE).saturating_add(spare as usize).into(),
            loss: (listed < info.len()).then_some(Loss::Damage).into(),
        };
        for unit in 0..dwarf.units.len() {
            dwarf.units[unit].strings_base = dwarf.strings_base(unit);
        }
        dwarf
    }

    fn strings_base(&self, unit: usize) -> Option<DebugStrOffsetsBase> {
        let header = &self.units[unit].header;
        let root = self.entry(header.offset().0 + header.root_offset().0)?;
        root.value(dw::DW_AT_str_offsets_base)?.offset_value().map(DebugStrOffsetsBase)
    }

    /// Notes why there is no answer.
    pub fn lose<T>(&self, loss: Loss) -> Option<T> {
        self.loss.set(self.loss.get().or(Some(loss)));
        None
    }

    /// For what sound debug info always has.
    pub fn required<T>(&self, found: Option<T>) -> Option<T> {
        found.or_else(|| self.lose(Loss::Damage))
    }

    /// Runs `work`, and gives what it lost apart from any earlier loss.
    pub fn with_loss<T>(&self, work: impl FnOnce() -> T) -> (T, Option<Loss>) {
        let earlier = self.loss.take();
        let result = work();
        (result, self.loss.replace(earlier))
    }

    pub fn take_loss(&self) -> Option<Loss> {
        self.loss.take()
    }

    pub fn spend(&self, steps: usize) -> Option<()> {
        let left = self.steps.get().checked_sub(steps);
        self.steps.set(left.unwrap_or(0));
        left.map(drop).or_else(|| self.lose(Loss::Past(limits::DEBUG_STEPS)))
    }

    /// Runs `work` on a share of the budget. Its result is dropped if that runs out.
    pub fn bounded<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        let kept = self.steps.get() - self.steps.get() / SHARES;
        self.spend(kept)?;
        let result = work().filter(|_| self.spend(1).is_some());
        self.steps.set(self.steps.get() + kept);
        result
    }

    fn cursor(&self, unit: usize, offset: usize) -> Option<EntriesRaw<'_, Slice<'_>>> {
        let Unit { header, table, .. } = &self.units[unit];
        let at = UnitOffset(offset - header.offset().0);
        let header: &UnitHeader<Slice> = header;
        header.entries_raw(&self.tables[*table].as_ref()?.0, Some(at)).ok()
    }

    /// Steps over one entry, or the end of a list of children. The outer `None` is damage.
    fn step<'d>(
        &self,
        unit: usize,
        cursor: &mut EntriesRaw<'d, Slice<'d>>,
    ) -> Option<Option<DebugEntry<'d>>> {
        let start = cursor.next_offset().0;
        let Some(abbreviation) = cursor.read_abbreviation().ok()? else {
            return self.spend(1).map(|()| None);
        };
        let (tag, attributes) = (abbreviation.tag(), abbreviation.attributes());
        let offset = self.units[unit].header.offset().0 + start;
        let entry = DebugEntry { tag, offset, unit, attributes, cursor: cursor.clone() };
        self.spend(attributes.len())?;
        if cursor.skip_attributes(attributes).is_err() {
            // The search for the end of a string may have crossed the whole unit.
            return self.spend(self.units[unit].header.unit_length()).and(None);
        }
        self.spend(cursor.next_offset().0 - start).map(|()| Some(entry))
    }

    fn finder(&self, Unit { header, table, .. }: &Unit) -> Option<RefMut<'_, Finder>> {
        let key = (*table, header.encoding());
        let mut last = self.finder.borrow_mut();
        if last.as_ref().is_none_or(|(own, _)| *own != key) {
            let (table, size) = self.required(self.tables[*table].as_ref())?;
            self.spend(*size)?;
            *last = Some((key, Finder::new(table, header)));
        }
        RefMut::filter_map(last, |last| last.as_mut().map(|(_, finder)| finder)).ok()
    }

    /// The offset of every function that is defined and has children. Damage ends only its own unit.
    pub fn functions(&self) -> Vec<(usize, Form)> {
        let mut found = Vec::new();
        for unit @ Unit { header, .. } in &self.units {
            let entries = || self.required(header.range_from(header.root_offset()..).ok());
            let Some((finder, entries)) = self.finder(unit).zip(entries()) else { continue };
            let walk = finder.walk(&entries);
            let base = header.offset().0 + header.root_offset().0;
            found.extend(walk.functions.iter().map(|&(start, form)| (base + start, form)));
            self.required(walk.is_sound().then_some(()));
        }
        found
    }

    /// Adds the offset and the bytes of each parameter of a function, and gives all those bytes. In
    /// one unit, equal bytes are equal parameters.
    pub fn parameters(
        &self,
        (unit, function): (usize, usize),
        expected: usize,
        found: &mut Vec<(usize, &'a [u8])>,
    ) -> Option<&'a [u8]> {
        let unit @ Unit { header, .. } = &self.units[unit];
        let entries = header.range_from(UnitOffset(function - header.offset().0)..).ok()?.slice();
        let mut run = None;
        let read = self.finder(unit)?.parameters(entries, expected, |bytes| {
            run.get_or_insert(bytes.clone()).end = bytes.end;
            found.push((function + bytes.start, &entries[bytes]));
        });
        self.spend(read.unwrap_or(entries.len()))?;
        self.required(read).map(|_| &entries[run.unwrap_or_default()])
    }

    /// Every entry in order, with its depth in its unit.
    pub fn walk(&'a self, visit: &mut dyn FnMut(usize, &DebugEntry<'a>)) {
        for (unit, Unit { header, .. }) in self.units.iter().enumerate() {
            let Some(mut cursor) =
                self.required(self.cursor(unit, header.offset().0 + header.root_offset().0))
            else {
                continue;
            };
            while !cursor.is_empty() {
                let depth = cursor.next_depth().try_into().unwrap_or(0);
                let Some(entry) = self.required(self.step(unit, &mut cursor)) else { break };
                entry.iter().for_each(|entry| visit(depth, entry));
            }
        }
    }

    pub fn unit_of(&self, offset: usize) -> Option<usize> {
        self.units.partition_point(|unit| unit.header.offset().0 <= offset).checked_sub(1)
    }

    pub fn entry(&self, offset: usize) -> Option<DebugEntry<'_>> {
        let read = |unit| self.step(unit, &mut self.cursor(unit, offset)?)?;
        self.required(self.unit_of(offset).and_then(read))
    }

    /// Without member functions.
    pub fn children(&self, parent: &DebugEntry) -> Option<Vec<DebugEntry<'_>>> {
        let mut cursor = self.cursor(parent.unit, parent.offset)?;
        let mut children = Vec::new();
        loop {
            let is_child = cursor.next_depth() == 1;
            let entry = self.required(self.step(parent.unit, &mut cursor))?;
            children.extend(entry.filter(|it| is_child && it.tag != dw::DW_TAG_subprogram));
            if cursor.next_depth() <= 0 {
                return Some(children);
            }
        }
    }

    /// The offset of the entry that an attribute refers to.
    pub fn reference(&self, entry: &DebugEntry, name: DwAt) -> Option<usize> {
        match entry.value(name)? {
            Value::UnitRef(at) => self.units[entry.unit].header.offset().0.checked_add(at.0),
            Value::DebugInfoRef(at) => Some(at.0),
            _ => None,
        }
    }

    pub fn follow(&self, entry: &DebugEntry, name: DwAt) -> Option<DebugEntry<'_>> {
        self.entry(self.reference(entry, name)?)
    }

    pub fn bytes<'d>(&'d self, entry: &DebugEntry<'d>, name: DwAt) -> Option<&'d [u8]> {
        let Unit { header, strings_base, .. } = &self.units[entry.unit];
        let offset = match entry.value(name)? {
            Value::String(text) => return self.spend(text.len()).map(|()| text.slice()),
            Value::DebugStrRef(offset) => Some(offset),
            // gimli multiplies the index unchecked.
            Value::DebugStrOffsetsIndex(index) => {
                strings_base.filter(|_| u32::try_from(index.0).is_ok()).and_then(|base| {
                    self.string_offsets.get_str_offset(header.format(), base, index).ok()
                })
            }
            _ => None,
        };
        let rest = self.required(offset.and_then(|offset| self.strings.get(offset.0..)))?;
        let rest = &rest[..rest.len().min(limits::NAME_LENGTH.max as usize)];
        let length = memchr::memchr(0, rest);
        self.spend(length.unwrap_or(rest.len()))?;
        Some(&rest[..self.required(length)?])
    }

    pub fn name(&'a self, entry: &DebugEntry<'a>) -> Option<String> {
        let name = self.bytes(entry, dw::DW_AT_name).filter(|name| !name.is_empty())?;
        self.required(str::from_utf8(name).ok().map(String::from))
    }
}
