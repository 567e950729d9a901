//! Makes a [`Type`] of a type's entry.

use alloc::{string::String, sync::Arc, vec::Vec};

use gimli::constants as dw;
use hashbrown::HashMap;

use super::Loss;
use super::entries::{DebugEntry, Dwarf};
use super::types::DEEPEST;
use crate::model::ty::{Bits, Field, Scalar, Shape};
use crate::model::{Type, limits};

/// Through how many pointers a record is read. Records point at each other without end.
const POINTERS_FOLLOWED: u8 = 2;

/// The types so far, by their offsets and by how many pointers they were reached through.
#[derive(Default)]
pub struct Meanings(HashMap<(usize, u8), Arc<Type>>);

#[derive(Clone, Copy)]
struct Reach {
    depth: usize,
    pointers: u8,
}

impl Meanings {
    /// `None` if it cannot be read.
    pub fn of<'a>(&mut self, dwarf: &'a Dwarf<'a>, entry: &DebugEntry<'a>) -> Option<Arc<Type>> {
        self.within(dwarf, entry, Reach { depth: 0, pointers: 0 })
    }

    fn within<'a>(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        entry: &DebugEntry<'a>,
        outer: Reach,
    ) -> Option<Arc<Type>> {
        let entry = dwarf.underlying(entry)?;
        let key = (entry.offset, outer.pointers);
        if let Some(known) = self.0.get(&key) {
            return Some(known.clone());
        }
        if outer.depth > DEEPEST {
            return dwarf.too_deep();
        }
        let found = self.read(dwarf, &entry, Reach { depth: outer.depth + 1, ..outer })?;
        self.0.insert(key, found.clone());
        Some(found)
    }

    fn read<'a>(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        entry: &DebugEntry<'a>,
        reach: Reach,
    ) -> Option<Arc<Type>> {
        let size = dwarf.size(entry)?;
        Some(match entry.tag {
            dw::DW_TAG_base_type => base_type(dwarf, entry, size),
            dw::DW_TAG_enumeration_type => match dwarf.type_of(entry) {
                Some(underlying) => {
                    self.within(dwarf, &underlying, reach).filter(|it| it.size() == size)?
                }
                None => Type::scalar(size, Scalar::Integer),
            },
            dw::DW_TAG_pointer_type
            | dw::DW_TAG_reference_type
            | dw::DW_TAG_rvalue_reference_type => {
                Type::pointer(size, self.pointee(dwarf, entry, reach))
            }
            dw::DW_TAG_array_type => {
                let element = self.within(dwarf, &dwarf.type_of(entry)?, reach)?;
                let lengths = dwarf.lengths(entry)?;
                let Some((&outermost, inner)) = lengths.split_first() else {
                    return Some(Type::opaque(size));
                };
                let row = |element: Arc<Type>, &count: &u32| {
                    Type::new(element.size().checked_mul(count)?, Shape::Array(element, count))
                };
                Type::or_opaque(
                    size,
                    Shape::Array(inner.iter().rev().try_fold(element, row)?, outermost),
                )
            }
            dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type
                if reach.pointers <= POINTERS_FOLLOWED =>
            {
                self.record(dwarf, entry, size, reach)?
            }
            _ => Type::opaque(size),
        })
    }

    /// `None` for `void`. What is only declared, or is too much to read, is opaque.
    fn pointee<'a>(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        pointer: &DebugEntry<'a>,
        reach: Reach,
    ) -> Option<Arc<Type>> {
        let entry = dwarf.underlying(&dwarf.type_of(pointer)?)?;
        let reach = Reach { pointers: reach.pointers.saturating_add(1), ..reach };
        let (found, loss) = dwarf.with_loss(|| dwarf.bounded(|| self.within(dwarf, &entry, reach)));
        if let Some(damage @ Loss::Damage) = loss {
            dwarf.lose::<()>(damage);
        }
        found.or_else(|| known_scalar(dwarf, &entry)).or_else(|| Some(Type::opaque(0)))
    }

    fn record<'a>(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        record: &DebugEntry<'a>,
        size: u32,
        reach: Reach,
    ) -> Option<Arc<Type>> {
        let mut children = dwarf.children(record)?;
        // Rust's enums are structs with a variant part.
        let has_variants = children.iter().any(|child| child.tag == dw::DW_TAG_variant_part);
        // Before DWARF 5 a static member is a member too, but only declared.
        children.retain(|child| {
            [dw::DW_TAG_member, dw::DW_TAG_inheritance].contains(&child.tag)
                && !child.has(dw::DW_AT_declaration)
        });
        // The place of a virtual base class is an expression.
        let is_placed = |child: &DebugEntry| {
            !child.has(dw::DW_AT_data_member_location)
                || child.number(dw::DW_AT_data_member_location).is_some()
        };
        if has_variants || record.has(dw::DW_AT_declaration) || !children.iter().all(is_placed) {
            return Some(Type::opaque(size));
        }
        let mut fields: Vec<_> =
            children.iter().map(|child| self.field(dwarf, child, reach)).collect::<Option<_>>()?;
        dwarf.required(
            fields
                .iter()
                .all(|it| it.offset.checked_add(it.size()).is_some_and(|end| end <= size))
                .then_some(()),
        )?;
        // Classes such as `__half` keep a float's bits in an integer.
        if let Some(scalar) = known_scalar(dwarf, record).filter(|it| it.size() == size) {
            hold(&mut fields, &scalar);
        }
        let shape = if record.tag == dw::DW_TAG_union_type {
            Shape::Union(fields)
        } else {
            Shape::Struct(fields)
        };
        Type::new(size, shape).or_else(|| dwarf.lose(Loss::Past(limits::TYPE_PARTS)))
    }

    fn field<'a>(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        entry: &DebugEntry<'a>,
        reach: Reach,
    ) -> Option<Field> {
        let declared = dwarf.type_of(entry)?;
        let of_type = self.within(dwarf, &declared, reach)?;
        let mut offset =
            entry.number(dw::DW_AT_data_member_location).unwrap_or(0).try_into().ok()?;
        let mut bits = None;
        if let Some(count) = entry.number(dw::DW_AT_bit_size) {
            let count = count.try_into().ok()?;
            let first =
                first_bit(entry, of_type.size(), count)?.checked_add(8 * i64::from(offset))?;
            offset = u32::try_from(first.div_euclid(8)).ok()?;
            bits = Some(Bits { first: first.rem_euclid(8) as u8, count });
        }
        let type_name = if entry.tag == dw::DW_TAG_inheritance {
            String::new()
        } else {
            dwarf.spell(&declared)?
        };
        Some(Field { name: dwarf.name(entry), type_name, offset, bits, of_type })
    }
}

fn first_bit(field: &DebugEntry, type_size: u32, count: u16) -> Option<i64> {
    // The older form counts down from the top bit of a storage unit.
    let Some(from_top) = field.signed(dw::DW_AT_bit_offset) else {
        return Some(field.signed(dw::DW_AT_data_bit_offset).unwrap_or(0));
    };
    let unit =
        field.number(dw::DW_AT_byte_size).and_then(|it| it.try_into().ok()).unwrap_or(type_size);
    (8 * i64::from(unit) - i64::from(count)).checked_sub(from_top)
}

/// The kind of float that a type's own name stands for.
fn known_scalar<'a>(dwarf: &'a Dwarf<'a>, entry: &DebugEntry<'a>) -> Option<Arc<Type>> {
    let found = Type::of_word(str::from_utf8(dwarf.bytes(entry, dw::DW_AT_name)?).ok()?);
    found.filter(|it| matches!(it.shape(), Shape::Scalar(scalar) if !scalar.is_integer()))
}

/// Makes `scalar` the type of each leaf that is as large.
fn hold(fields: &mut [Field], scalar: &Arc<Type>) {
    for field in
        fields.iter_mut().filter(|it| it.bits.is_none() && it.of_type.size() == scalar.size())
    {
        let mut shape = field.of_type.shape().clone();
        match &mut shape {
            Shape::Struct(inner) | Shape::Union(inner) => hold(inner, scalar),
            other => *other = scalar.shape().clone(),
        }
        field.of_type = Type::or_opaque(scalar.size(), shape);
    }
}

fn base_type<'a>(dwarf: &'a Dwarf<'a>, entry: &DebugEntry<'a>, size: u32) -> Arc<Type> {
    let encoding =
        entry.number(dw::DW_AT_encoding).and_then(|it| it.try_into().ok()).map(gimli::DwAte);
    match encoding.unwrap_or(dw::DW_ATE_hi_user) {
        dw::DW_ATE_boolean => Type::scalar(size, Scalar::Bool),
        dw::DW_ATE_signed | dw::DW_ATE_signed_char => Type::scalar(size, Scalar::Signed),
        dw::DW_ATE_unsigned | dw::DW_ATE_unsigned_char | dw::DW_ATE_UTF => {
            Type::scalar(size, Scalar::Unsigned)
        }
        // Only its name tells `__bf16` from a half.
        dw::DW_ATE_float => known_scalar(dwarf, entry)
            .filter(|it| it.size() == size)
            .unwrap_or_else(|| Type::scalar(size, Scalar::Float)),
        dw::DW_ATE_complex_float => {
            Type::or_opaque(size, Shape::Array(Type::scalar(size / 2, Scalar::Float), 2))
        }
        _ => Type::opaque(size),
    }
}
