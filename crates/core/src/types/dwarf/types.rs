//! The size and the spelling of a type.

use alloc::{format, string::String, vec::Vec};

use gimli::constants::{self as dw, DwAt, DwTag};

use super::Loss;
use super::entries::{DebugEntry, Dwarf};
use crate::model::limits;

pub const DEEPEST: usize = limits::DEBUG_NESTING.max as usize;

/// Where AMD's compilers put a pointer's address space. Others use `DW_AT_address_class`.
const DW_AT_LLVM_ADDRESS_SPACE: DwAt = DwAt(0x3e0e);
/// LDS is 2 in older numberings and 3 in newer ones, in which scratch is 5.
const NARROW_SPACES: [u64; 3] = [2, 3, 5];

fn is_qualifier(tag: DwTag) -> bool {
    [dw::DW_TAG_const_type, dw::DW_TAG_volatile_type, dw::DW_TAG_restrict_type].contains(&tag)
}

fn is_alias(tag: DwTag) -> bool {
    is_qualifier(tag) || [dw::DW_TAG_typedef, dw::DW_TAG_atomic_type].contains(&tag)
}

impl<'a> Dwarf<'a> {
    pub fn type_of(&'a self, entry: &DebugEntry) -> Option<DebugEntry<'a>> {
        self.follow(entry, dw::DW_AT_type)
    }

    pub fn unqualified(&'a self, of_type: DebugEntry<'a>) -> Option<DebugEntry<'a>> {
        self.peel(of_type, is_qualifier)
    }

    /// Without qualifiers or typedefs.
    pub fn underlying(&'a self, of_type: &DebugEntry<'a>) -> Option<DebugEntry<'a>> {
        self.peel(of_type.clone(), is_alias)
    }

    fn peel(
        &'a self,
        of_type: DebugEntry<'a>,
        is_peeled: fn(DwTag) -> bool,
    ) -> Option<DebugEntry<'a>> {
        let layers = core::iter::successors(Some(of_type), |outer| {
            is_peeled(outer.tag).then(|| self.type_of(outer))?
        });
        let (depth, inner) =
            layers.enumerate().find(|(depth, layer)| *depth == DEEPEST || !is_peeled(layer.tag))?;
        if depth < DEEPEST { Some(inner) } else { self.too_deep() }
    }

    pub fn too_deep<T>(&self) -> Option<T> {
        self.lose(Loss::Past(limits::DEBUG_NESTING))
    }

    /// An array's lengths, outermost first. One that is not given is 0.
    pub fn lengths(&'a self, array: &DebugEntry) -> Option<Vec<u32>> {
        let length = |range: &DebugEntry| {
            let by_bound = || range.number(dw::DW_AT_upper_bound)?.checked_add(1);
            u32::try_from(range.number(dw::DW_AT_count).or_else(by_bound).unwrap_or(0)).ok()
        };
        let children = self.children(array)?;
        children.iter().filter(|child| child.tag == dw::DW_TAG_subrange_type).map(length).collect()
    }

    pub fn size(&'a self, of_type: &DebugEntry<'a>) -> Option<u32> {
        let (mut of_type, mut count) = (self.underlying(of_type)?, 1u32);
        for _ in 0..DEEPEST {
            if let Some(size) = self.own_size(&of_type) {
                return count.checked_mul(size.try_into().ok()?);
            }
            match of_type.tag {
                dw::DW_TAG_array_type => {
                    count =
                        self.lengths(&of_type)?.into_iter().try_fold(count, u32::checked_mul)?;
                }
                dw::DW_TAG_enumeration_type => {}
                _ => return None,
            }
            of_type = self.underlying(&self.type_of(&of_type)?)?;
        }
        self.too_deep()
    }

    fn own_size(&'a self, of_type: &DebugEntry) -> Option<u64> {
        of_type.number(dw::DW_AT_byte_size).or_else(|| match of_type.tag {
            dw::DW_TAG_pointer_type => {
                let space = of_type.number(DW_AT_LLVM_ADDRESS_SPACE);
                let space = space.or(of_type.number(dw::DW_AT_address_class));
                Some(if space.is_some_and(|space| NARROW_SPACES.contains(&space)) { 4 } else { 8 })
            }
            dw::DW_TAG_reference_type
            | dw::DW_TAG_rvalue_reference_type
            | dw::DW_TAG_unspecified_type => Some(8),
            dw::DW_TAG_ptr_to_member_type => {
                let is_method = self.type_of(of_type)?.tag == dw::DW_TAG_subroutine_type;
                Some(if is_method { 16 } else { 8 })
            }
            _ => None,
        })
    }

    /// `const float*` or `short[3]`, without the namespace.
    pub fn spell(&'a self, of_type: &DebugEntry<'a>) -> Option<String> {
        self.spell_within(of_type, DEEPEST)
    }

    fn spell_within(&'a self, of_type: &DebugEntry<'a>, depth: usize) -> Option<String> {
        if let Some(name) = self.name(of_type) {
            return Some(name);
        }
        let inner = || match of_type.has(dw::DW_AT_type) {
            true => self.spell_within(
                &self.type_of(of_type)?,
                depth.checked_sub(1).or_else(|| self.too_deep())?,
            ),
            false => Some("void".into()),
        };
        let qualified = |word: &str| {
            let it = inner()?;
            Some(if it.ends_with('*') { format!("{it} {word}") } else { format!("{word} {it}") })
        };
        Some(match of_type.tag {
            dw::DW_TAG_pointer_type | dw::DW_TAG_ptr_to_member_type => pointer_to(inner()?),
            dw::DW_TAG_reference_type => inner()? + "&",
            dw::DW_TAG_rvalue_reference_type => inner()? + "&&",
            dw::DW_TAG_const_type => qualified("const")?,
            dw::DW_TAG_volatile_type => qualified("volatile")?,
            dw::DW_TAG_atomic_type => qualified("_Atomic")?,
            dw::DW_TAG_restrict_type => inner()?,
            dw::DW_TAG_array_type => {
                let lengths = self.lengths(of_type)?;
                lengths.iter().fold(inner()?, |text, length| format!("{text}[{length}]"))
            }
            dw::DW_TAG_subroutine_type => "function".into(),
            dw::DW_TAG_union_type => "unnamed union".into(),
            dw::DW_TAG_enumeration_type => "unnamed enum".into(),
            dw::DW_TAG_structure_type | dw::DW_TAG_class_type => "unnamed struct".into(),
            _ => return None,
        })
    }
}

/// `float[4]` becomes `float(*)[4]`.
fn pointer_to(pointee: String) -> String {
    match pointee.split_once('[').filter(|_| pointee.ends_with(']')) {
        Some((element, lengths)) => format!("{element}(*)[{lengths}"),
        None => pointee + "*",
    }
}
