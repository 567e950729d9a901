//! Finds every function and its parameters in one pass.
//!
//! Nearly all of `.debug_info` describes inlined code. Stepping over an entry by a stride made once
//! for its abbreviation is several times as fast as decoding its forms.

use alloc::vec::Vec;

use gimli::constants::{self as dw, DwTag};
use gimli::{Abbreviation, Abbreviations, Reader as _, UnitHeader};

use super::entries::Reader;

/// Offsets in `.debug_info`.
pub struct Function {
    pub offset: usize,
    pub parameters: Vec<usize>,
}

/// How to step over the entries of each abbreviation, by its code less one.
pub struct Strides(Vec<Option<Stride>>);

struct Stride {
    tag: DwTag,
    has_children: bool,
    /// Each attribute of varying size, with the bytes of fixed size before it.
    varying: Vec<(usize, Varying)>,
    fixed_after: usize,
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
    fn new(abbreviation: &Abbreviation, unit: &UnitHeader<Reader>) -> Option<Self> {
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
        let (tag, has_children) = (abbreviation.tag(), abbreviation.has_children());
        Some(Self { tag, has_children, varying, fixed_after: fixed })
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
    pub fn new(table: &Abbreviations, unit: &UnitHeader<Reader>) -> Self {
        Self((1..).map_while(|code| Some(Stride::new(table.get(code)?, unit))).collect())
    }

    /// Adds the functions among a unit's `entries`, which end at `end`. Damage ends the search.
    #[inline(never)]
    pub fn find(&self, mut entries: &[u8], end: usize, found: &mut Vec<Function>) -> Option<()> {
        // The functions around this entry, each with the depth of its children.
        let (mut open, mut depth) = (Vec::<(usize, Function)>::new(), 0usize);
        loop {
            let offset = end - entries.len();
            let Some(index) = leb128(&mut entries)?.checked_sub(1) else {
                found.extend(open.pop_if(|(own, _)| *own == depth).map(|(_, function)| function));
                depth = depth.saturating_sub(1);
                continue;
            };
            let stride = self.0.get(index)?.as_ref()?;
            entries = stride.skip(entries)?;
            match (stride.tag, open.last_mut()) {
                (dw::DW_TAG_formal_parameter, Some((own, function))) if *own == depth => {
                    function.parameters.push(offset);
                }
                // One with no children has no parameters to label.
                (dw::DW_TAG_subprogram, _) if stride.has_children => {
                    open.push((depth + 1, Function { offset, parameters: Vec::new() }));
                }
                _ => {}
            }
            depth += usize::from(stride.has_children);
        }
    }
}
