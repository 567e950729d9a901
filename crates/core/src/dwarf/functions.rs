//! Finds every function and its parameters in one pass.
//!
//! Nearly all of `.debug_info` describes inlined code. Stepping over an entry by a stride made once
//! for its abbreviation is several times as fast as decoding its forms.

use alloc::vec::Vec;

use gimli::constants as dw;
use gimli::{Abbreviation, Abbreviations, Reader as _, UnitHeader};

use super::entries::Reader;

pub struct Function<'a> {
    /// In `.debug_info`, as are those of its parameters.
    pub offset: usize,
    /// Each with the bytes of its entry.
    pub parameters: Vec<(usize, &'a [u8])>,
}

/// Kernels are nearly always concrete, and most functions are not.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Concrete,
    /// A declaration, or what the inlined copies of a function have in common.
    Abstract,
}

/// How to step over the entries of each abbreviation, by its code. Code 0 ends a list of children.
pub struct Strides(Vec<Option<Stride>>);

#[derive(Default)]
struct Stride {
    role: Role,
    /// What it adds to the depth.
    descent: isize,
    /// Each attribute of varying size, with the bytes of fixed size before it.
    varying: Vec<(usize, Varying)>,
    fixed_after: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    /// One with no children has no parameters to label, and is not counted.
    Function,
    Parameter,
    #[default]
    Other,
}

#[derive(Clone, Copy)]
enum Varying {
    Leb128,
    Text,
    /// Bytes after a LEB128 length.
    Expression,
    /// Bytes after a length of this size.
    Block(u8),
}

impl Stride {
    fn new(abbreviation: &Abbreviation, unit: &UnitHeader<Reader>, wanted: Form) -> Option<Self> {
        let (mut varying, mut fixed) = (Vec::new(), 0);
        for attribute in abbreviation.attributes() {
            if let Some(size) = attribute.size(unit) {
                fixed += size;
                continue;
            }
            let form = match attribute.form() {
                dw::DW_FORM_string => Varying::Text,
                dw::DW_FORM_exprloc | dw::DW_FORM_block => Varying::Expression,
                dw::DW_FORM_block1 => Varying::Block(1),
                dw::DW_FORM_block2 => Varying::Block(2),
                dw::DW_FORM_block4 => Varying::Block(4),
                dw::DW_FORM_udata | dw::DW_FORM_sdata | dw::DW_FORM_ref_udata => Varying::Leb128,
                dw::DW_FORM_strx | dw::DW_FORM_GNU_str_index => Varying::Leb128,
                dw::DW_FORM_addrx | dw::DW_FORM_GNU_addr_index => Varying::Leb128,
                dw::DW_FORM_loclistx | dw::DW_FORM_rnglistx => Varying::Leb128,
                _ => return None,
            };
            varying.push((core::mem::take(&mut fixed), form));
        }
        let mut names = abbreviation.attributes().iter().map(|attribute| attribute.name());
        let is_abstract =
            names.any(|name| matches!(name, dw::DW_AT_inline | dw::DW_AT_declaration));
        let is_wanted = abbreviation.has_children() && is_abstract == (wanted == Form::Abstract);
        let role = match abbreviation.tag() {
            dw::DW_TAG_subprogram if is_wanted => Role::Function,
            dw::DW_TAG_formal_parameter => Role::Parameter,
            _ => Role::Other,
        };
        let descent = abbreviation.has_children().into();
        Some(Self { role, descent, varying, fixed_after: fixed })
    }

    #[inline]
    fn skip<'a>(&self, mut rest: &'a [u8]) -> Option<&'a [u8]> {
        for &(fixed, form) in &self.varying {
            rest = rest.get(fixed..)?;
            let length = match form {
                Varying::Leb128 => rest.iter().position(|&byte| byte < 0x80)? + 1,
                Varying::Text => memchr::memchr(0, rest)? + 1,
                Varying::Expression => leb128(&mut rest)?,
                Varying::Block(size) => {
                    let length = crate::source::le(rest, 0, size.into());
                    usize::try_from(length).ok()?.checked_add(size.into())?
                }
            };
            rest = rest.get(length..)?;
        }
        rest.get(self.fixed_after..)
    }
}

#[inline]
fn leb128(rest: &mut &[u8]) -> Option<usize> {
    if let [byte @ ..0x80, after @ ..] = *rest {
        *rest = after;
        return Some((*byte).into());
    }
    let mut reader = Reader::new(rest, gimli::LittleEndian);
    let number = reader.read_uleb128().ok()?;
    *rest = reader.slice();
    number.try_into().ok()
}

impl Strides {
    /// Producers number abbreviations from 1, with no gaps.
    pub fn new(table: &Abbreviations, unit: &UnitHeader<Reader>, wanted: Form) -> Self {
        let end = Some(Stride { descent: -1, ..Stride::default() });
        let strides = (1..).map_while(|code| Some(Stride::new(table.get(code)?, unit, wanted)));
        Self([end].into_iter().chain(strides).collect())
    }

    /// Adds the functions among a unit's `entries`, which end at `end`. Damage ends the search.
    #[inline(never)]
    pub fn find<'a>(
        &self,
        mut entries: &'a [u8],
        end: usize,
        found: &mut Vec<Function<'a>>,
    ) -> Option<()> {
        // The functions around this entry, each with the depth of its children.
        let mut open = Vec::<(isize, Function)>::new();
        let (mut depth, mut innermost) = (0, isize::MIN);
        loop {
            let start = entries;
            let stride = self.0.get(leb128(&mut entries)?)?.as_ref()?;
            entries = stride.skip(entries)?;
            let own_depth = depth;
            depth += stride.descent;
            // One test that is seldom true, since the kinds of entry come in no pattern.
            if (own_depth != innermost) & (stride.role != Role::Function) {
                continue;
            }
            let offset = end - start.len();
            match stride.role {
                Role::Function => {
                    open.push((depth, Function { offset, parameters: Vec::new() }));
                }
                Role::Parameter => {
                    let bytes = &start[..start.len() - entries.len()];
                    open.last_mut()?.1.parameters.push((offset, bytes));
                }
                Role::Other if depth < innermost => found.push(open.pop()?.1),
                Role::Other => {}
            }
            innermost = open.last().map_or(isize::MIN, |(depth, _)| *depth);
        }
    }
}
