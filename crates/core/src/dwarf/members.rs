//! Flattens a struct to its leaves, all or none: a lost one would pass for padding.

use alloc::{format, string::String, vec::Vec};

use gimli::constants as dw;

use super::entries::{Dwarf, Entry};
use super::types::DEEPEST;
use crate::Member;

/// A longer array of structs is one leaf.
const MOST_ELEMENTS: u32 = 16;

/// `None` if the type is no struct, cannot be read, or has too many leaves.
pub fn of_type<'a>(dwarf: &'a Dwarf<'a>, of_type: &Entry<'a>) -> Option<Vec<Member>> {
    let room = crate::limits::MEMBERS.max as usize;
    let mut leaves = Leaves { dwarf, size: dwarf.size(of_type)?, room, found: Vec::new() };
    for field in fields(dwarf, of_type)? {
        leaves.field(&field, Place { offset: 0, path: "", depth: 0 })?;
    }
    Some(leaves.found)
}

/// The members and base classes of a type whose definition is here.
fn fields<'a>(dwarf: &'a Dwarf<'a>, of_type: &Entry<'a>) -> Option<Vec<Entry<'a>>> {
    let records = [dw::DW_TAG_structure_type, dw::DW_TAG_class_type, dw::DW_TAG_union_type];
    let record = dwarf.underlying(of_type).filter(|it| records.contains(&it.tag))?;
    let mut fields = dwarf.children(&record)?;
    // Rust's enums are structs with a variant part.
    let has_variants = fields.iter().any(|field| field.tag == dw::DW_TAG_variant_part);
    // Before DWARF 5 a static member is a member too, but only declared.
    fields.retain(|field| {
        [dw::DW_TAG_member, dw::DW_TAG_inheritance].contains(&field.tag)
            && !field.has(dw::DW_AT_declaration)
    });
    (!has_variants && !record.has(dw::DW_AT_declaration)).then_some(fields)
}

#[derive(Clone, Copy)]
struct Place<'p> {
    offset: u32,
    path: &'p str,
    depth: usize,
}

struct Leaves<'a> {
    dwarf: &'a Dwarf<'a>,
    size: u32,
    room: usize,
    found: Vec<Member>,
}

impl<'a> Leaves<'a> {
    /// The members of a base class, or of a member with no name, count as the parent's own.
    fn field(&mut self, field: &Entry<'a>, parent: Place) -> Option<()> {
        let path = match self.dwarf.name(field) {
            Some(name) if parent.path.is_empty() => name,
            Some(name) => format!("{}.{name}", parent.path),
            None => parent.path.into(),
        };
        let of_type = self.dwarf.type_of(field)?;
        let location = match field.has(dw::DW_AT_data_member_location) {
            true => field.number(dw::DW_AT_data_member_location)?.try_into().ok()?,
            false => 0,
        };
        let offset = parent.offset.checked_add(location)?;
        let place = Place { offset, path: &path, depth: parent.depth + 1 };
        match field.number(dw::DW_AT_bit_size) {
            Some(bits) => self.bit_field(field, &of_type, bits.try_into().ok()?, place),
            None => self.value(&of_type, place, field.tag == dw::DW_TAG_inheritance),
        }
    }

    fn bit_field(
        &mut self,
        field: &Entry,
        of_type: &Entry<'a>,
        bits: u16,
        at: Place,
    ) -> Option<()> {
        let first = match field.signed(dw::DW_AT_bit_offset) {
            // The older form counts down from the top bit of a storage unit.
            Some(from_top) => {
                let unit = field.number(dw::DW_AT_byte_size).and_then(|it| it.try_into().ok());
                let unit = unit.or_else(|| self.dwarf.size(of_type))?;
                (8 * i64::from(unit) - i64::from(bits)).checked_sub(from_top)?
            }
            None => field.signed(dw::DW_AT_data_bit_offset).unwrap_or(0),
        };
        let first = u32::try_from(first.checked_add(8 * i64::from(at.offset))?).ok()?;
        let size = (first % 8 + u32::from(bits)).div_ceil(8);
        self.push(first / 8, size, at.path, format!("{}:{bits}", self.dwarf.spell(of_type)?))
    }

    fn value(&mut self, of_type: &Entry<'a>, at: Place, is_base: bool) -> Option<()> {
        self.dwarf.spend(at.path.len()).filter(|()| at.depth < DEEPEST)?;
        // An empty base class takes no byte, but an empty member does.
        if let Some(fields) = fields(self.dwarf, of_type).filter(|it| is_base || !it.is_empty()) {
            return fields.iter().try_for_each(|field| self.field(field, at));
        }
        if let Some((element, count)) = self.short_array_of_structs(of_type) {
            let stride = self.dwarf.size(&element)?;
            return (0..count).try_for_each(|index| {
                let offset = at.offset.checked_add(stride.checked_mul(index)?)?;
                let path = &format!("{}[{index}]", at.path);
                self.value(&element, Place { offset, path, depth: at.depth + 1 }, false)
            });
        }
        let type_name = self.dwarf.spell(of_type)?;
        let name = if at.path.is_empty() { type_name.clone() } else { at.path.into() };
        self.push(at.offset, self.dwarf.size(of_type)?, &name, type_name)
    }

    fn short_array_of_structs(&self, of_type: &Entry<'a>) -> Option<(Entry<'a>, u32)> {
        let array = self.dwarf.underlying(of_type).filter(|it| it.tag == dw::DW_TAG_array_type)?;
        let [count @ ..=MOST_ELEMENTS] = self.dwarf.lengths(&array)?[..] else { return None };
        let element = self.dwarf.type_of(&array)?;
        fields(self.dwarf, &element).map(|_| (element, count))
    }

    fn push(&mut self, offset: u32, size: u32, name: &str, type_name: String) -> Option<()> {
        let longest = name.len().max(type_name.len()) as u64;
        crate::limits::NAME_LENGTH.check(longest).ok()?;
        offset.checked_add(size).filter(|&end| end <= self.size)?;
        if size > 0 {
            self.room = self.room.checked_sub(1)?;
            let place = self.found.partition_point(|member| member.offset <= offset);
            self.found.insert(place, Member::new(offset, size, name.into(), type_name));
        }
        Some(())
    }
}
