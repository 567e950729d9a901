//! The sections that hold DWARF, expanded and relocated.

use alloc::{borrow::Cow, vec::Vec};

use object::LittleEndian as LE;
use object::elf::{self, CompressionHeader64, Rela64, SectionHeader64, Sym64};
use object::pod;

use super::Elf;
use crate::{Ruzstd, Zstd, limits};

const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_ABS32: u32 = 6;

impl<'a> Elf<'a> {
    /// The sections with these names, empty where one is absent or damaged. `None` if the first is.
    pub fn debug_sections<const N: usize>(&self, names: [&str; N]) -> Option<[Cow<'a, [u8]>; N]> {
        let candidates = || self.sections.iter().enumerate().filter(|(_, it)| may_be_dwarf(it));
        // Most code objects have only `.comment`, and are spared the read of the names.
        candidates().nth(1)?;
        let strings = self.section_data(self.section_names()?).ok()?;
        let find = |name: &str| {
            let (index, section) = candidates().find(|(_, section)| {
                let own = strings.get(section.sh_name.get(LE) as usize..).unwrap_or_default();
                own.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.first() == Some(&0))
            })?;
            self.relocated(index, self.expanded(section)?)
        };
        let mut first = Some(find(names.first()?)?);
        Some(names.map(|name| first.take().or_else(|| find(name)).unwrap_or_default()))
    }

    fn section_names(&self) -> Option<&SectionHeader64<LE>> {
        self.sections.get(match self.header.e_shstrndx.get(LE) {
            elf::SHN_XINDEX => self.sections.first()?.sh_link.get(LE) as usize,
            index => index.0.into(),
        })
    }

    fn expanded(&self, section: &SectionHeader64<LE>) -> Option<Cow<'a, [u8]>> {
        limits::DEBUG_SECTION.check(section.sh_size.get(LE)).ok()?;
        let bytes = self.section_data(section).ok()?;
        if section.sh_flags.get(LE).0 & elf::SHF_COMPRESSED.0 == 0 {
            return Some(bytes);
        }
        let (header, stream) = pod::from_bytes::<CompressionHeader64<LE>>(&bytes).ok()?;
        limits::DEBUG_SECTION.check(header.ch_size.get(LE)).ok()?;
        limits::DEBUG_EXPANSION.check(header.ch_size.get(LE) / self.window.size).ok()?;
        let size = header.ch_size.get(LE) as usize;
        let expanded = match header.ch_type.get(LE) {
            elf::ELFCOMPRESS_ZLIB => {
                miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, size).ok()
            }
            elf::ELFCOMPRESS_ZSTD => Ruzstd::default().expand(stream, size).ok(),
            _ => None,
        };
        expanded.map(Cow::Owned)
    }

    /// Until an object is linked, each offset into another section is 0 and a relocation.
    fn relocated(&self, index: usize, bytes: Cow<'a, [u8]>) -> Option<Cow<'a, [u8]>> {
        let table = self.sections.iter().find(|section| {
            section.sh_type.get(LE) == elf::SHT_RELA && section.sh_info.get(LE) as usize == index
        });
        let Some(table) = table.filter(|_| self.header.e_type.get(LE) == elf::ET_REL) else {
            return Some(bytes);
        };
        let symbols = self.section_data(self.sections.get(table.sh_link.get(LE) as usize)?).ok()?;
        let symbols = pod::slice_from_all_bytes::<Sym64<LE>>(&symbols).ok()?;
        let mut bytes: Vec<u8> = bytes.into_owned();
        for entry in
            pod::slice_from_all_bytes::<Rela64<LE>>(&self.section_data(table).ok()?).ok()?
        {
            let info = entry.r_info.get(LE);
            let size = match info as u32 {
                R_AMDGPU_ABS32 => 4,
                R_AMDGPU_ABS64 => 8,
                _ => continue,
            };
            let base = symbols.get((info >> 32) as usize)?.st_value.get(LE);
            let value = base.wrapping_add_signed(entry.r_addend.get(LE)).to_le_bytes();
            let place = bytes.get_mut(usize::try_from(entry.r_offset.get(LE)).ok()?..)?;
            place.get_mut(..size)?.copy_from_slice(&value[..size]);
        }
        Some(bytes.into())
    }
}

/// Those in a group are type units, which share their name with the section that is wanted.
fn may_be_dwarf(section: &SectionHeader64<LE>) -> bool {
    section.sh_type.get(LE) == elf::SHT_PROGBITS
        && section.sh_flags.get(LE).0 & (elf::SHF_ALLOC.0 | elf::SHF_GROUP.0) == 0
        && section.sh_size.get(LE) > 0
}
