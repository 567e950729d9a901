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

    /// For the entries with this code, which add `descent` to the depth.
    pub fn shortcut(&self, code: u8, descent: i8) -> Option<Shortcut> {
        const MORE: u64 = 0x80;
        let from = |at: usize, bits: u64| (at < HEAD).then(|| bits << (8 * at));
        let code_size = if code < 0x80 { 1 } else { 2 };
        let (last_bytes, length_mask) = match self.varying[..] {
            [] => (from(code_size - 1, MORE)?, 0),
            [(before, Varying::Leb128)] => (from(code_size + before, u64::MAX / 0xff * MORE)?, 0),
            [(before, Varying::Expression)] => (from(code_size + before, MORE)?, 0x7f),
            _ => return None,
        };
        let (code_mask, code_bits) = if code < 0x80 { (0, 0) } else { (0xff00, 0x100) };
        Some(Shortcut {
            last_bytes,
            length_mask,
            from_last: 1 + self.fixed_after,
            code_mask,
            code_bits,
            descent: descent.into(),
        })
    }

    #[inline]
    pub fn skip<'a>(&self, rest: &'a [u8]) -> Option<&'a [u8]> {
        if self.varying.is_empty() { Some(rest) } else { self.skip_varying(rest) }?
            .get(self.fixed_after..)
    }

    fn skip_varying<'a>(&self, mut rest: &'a [u8]) -> Option<&'a [u8]> {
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
        Some(rest)
    }
}

#[inline]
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

/// How many of an entry's bytes a shortcut looks at.
pub const HEAD: usize = 8;

/// A stride with at most one attribute of varying size, in a form that takes no choice to apply.
/// Its masks are for the entry's first bytes, as a little-endian number. The default holds for none.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Shortcut {
    /// The top bit of each byte that may end its last LEB128 number: the code, a value or a length.
    last_bytes: u64,
    /// What that last byte adds to the size.
    length_mask: u64,
    from_last: usize,
    /// A code from 128 to 255 is that byte and then 1.
    code_mask: u16,
    code_bits: u16,
    pub descent: i32,
}

impl Shortcut {
    /// The size of the entry that starts with `bits`, unless a number in it is too long.
    #[inline]
    pub fn size(&self, bits: u64) -> Option<usize> {
        let ends = !bits & self.last_bytes;
        (ends != 0 && bits as u16 & self.code_mask == self.code_bits).then(|| {
            let top_bit = ends.trailing_zeros();
            let length = bits.rotate_left(7).rotate_right(top_bit) & self.length_mask;
            top_bit as usize / 8 + self.from_last + length as usize
        })
    }
}
