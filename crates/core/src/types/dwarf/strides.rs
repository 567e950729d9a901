//! Steps over entries without decoding them.
//!
//! Nearly all of `.debug_info` describes inlined code. A stride made once for each abbreviation
//! passes it several times as fast as gimli's reading of each form.

use alloc::vec::Vec;

use gimli::constants as dw;
use gimli::{Abbreviation, Reader as _, UnitHeader};

use super::entries::Slice;

/// How to step over the attributes of one abbreviation.
#[derive(Default)]
pub struct Stride {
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
    pub fn new(abbreviation: &Abbreviation, unit: &UnitHeader<Slice>) -> Option<Self> {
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
        Some(Self { varying, fixed_after: fixed })
    }

    pub fn shortcut(&self) -> Option<Shortcut> {
        let size = |bytes: usize| u8::try_from(bytes).ok();
        let (before, kind) = match self.varying[..] {
            [] => return Some(Shortcut::Fixed(size(1 + self.fixed_after)?)),
            [only] => only,
            _ => return None,
        };
        let (at, least) = (size(1 + before)?, size(2 + before + self.fixed_after)?);
        match kind {
            Varying::Leb128 => Some(Shortcut::Number { at, least }),
            Varying::Expression => Some(Shortcut::Expression { at, least }),
            _ => None,
        }
    }

    pub fn skip<'a>(&self, mut rest: &'a [u8]) -> Option<&'a [u8]> {
        for &(fixed, form) in &self.varying {
            rest = rest.get(fixed..)?;
            let length = match form {
                Varying::Leb128 => rest.iter().position(|&byte| byte < 0x80)? + 1,
                Varying::Text => memchr::memchr(0, rest)? + 1,
                Varying::Expression => leb128(&mut rest)?,
                Varying::Block(size) => {
                    let length = crate::model::le(rest, 0, size.into());
                    usize::try_from(length).ok()?.checked_add(size.into())?
                }
            };
            rest = rest.get(length..)?;
        }
        rest.get(self.fixed_after..)
    }
}

pub fn leb128(rest: &mut &[u8]) -> Option<usize> {
    if let [byte @ ..0x80, after @ ..] = *rest {
        *rest = after;
        return Some((*byte).into());
    }
    let mut reader = Slice::new(rest, gimli::LittleEndian);
    let number = reader.read_uleb128().ok()?;
    *rest = reader.slice();
    number.try_into().ok()
}

/// The usual strides, small enough for a table. Sizes count the entry's code, of one byte.
#[derive(Clone, Copy)]
pub enum Shortcut {
    Fixed(u8),
    Number { at: u8, least: u8 },
    Expression { at: u8, least: u8 },
}

impl Shortcut {
    /// The size of the entry at `start`, unless it has a long number.
    #[inline]
    pub fn size(self, entries: &[u8], start: usize) -> Option<usize> {
        let short =
            |at: usize| entries.get(start + at).map(|&it| usize::from(it)).filter(|&it| it < 0x80);
        match self {
            Self::Fixed(size) => Some(size.into()),
            Self::Number { at, least } => match short(at.into()) {
                Some(_) => Some(least.into()),
                None => short(usize::from(at) + 1).map(|_| usize::from(least) + 1),
            },
            Self::Expression { at, least } => Some(usize::from(least) + short(at.into())?),
        }
    }
}
