//! The sections that hold DWARF, expanded and relocated.

use alloc::{borrow::Cow, vec::Vec};

use object::LittleEndian as LE;
use object::elf::{self, CompressionHeader64, Rela64, SectionHeader64, Sym64};
use object::pod;

use super::Elf;
use crate::binary::{ExpandError, Ruzstd, Zstd};
use crate::model::limits;
use crate::types::dwarf::Loss;

/// For each machine, its absolute relocations of 4 bytes and of 8.
const ABSOLUTE: [(elf::Machine, [u32; 2]); 4] = [
    (elf::EM_AMDGPU, [6, 3]),
    (elf::EM_X86_64, [10, 1]),
    (elf::EM_AARCH64, [258, 257]),
    (elf::EM_PPC64, [1, 38]),
];

impl<'a> Elf<'a> {
    /// The sections with these names, empty where one is absent. `None` if the first is.
    pub fn debug_sections<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<Option<[Cow<'a, [u8]>; N]>, Loss> {
        let candidates = || self.sections.iter().enumerate().filter(|(_, it)| may_be_dwarf(it));
        // Most code objects have only `.comment`, and are spared the read of the names.
        if candidates().nth(1).is_none() {
            return Ok(None);
        }
        let strings = self.section_names().and_then(|names| self.section_data(names).ok());
        let strings = strings.ok_or(Loss::Damage)?;
        let find = |name: &str| {
            candidates().find(|(_, section)| {
                let own = strings.get(section.sh_name.get(LE) as usize..).unwrap_or_default();
                own.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.first() == Some(&0))
            })
        };
        if names.first().and_then(|name| find(name)).is_none() {
            return Ok(None);
        }
        let mut sections = names.map(|_| Cow::default());
        for (bytes, name) in sections.iter_mut().zip(names) {
            if let Some((index, section)) = find(name) {
                *bytes = self.relocated(index, self.expanded(section)?).ok_or(Loss::Damage)?;
            }
        }
        Ok(Some(sections))
    }

    fn section_names(&self) -> Option<&SectionHeader64<LE>> {
        self.sections.get(match self.header.e_shstrndx.get(LE) {
            elf::SHN_XINDEX => self.sections.first()?.sh_link.get(LE) as usize,
            index => index.0.into(),
        })
    }

    fn expanded(&self, section: &SectionHeader64<LE>) -> Result<Cow<'a, [u8]>, Loss> {
        Loss::check(limits::DEBUG_SECTION, section.sh_size.get(LE))?;
        let bytes = self.section_data(section).map_err(|_| Loss::Damage)?;
        if section.sh_flags.get(LE).0 & elf::SHF_COMPRESSED.0 == 0 {
            return Ok(bytes);
        }
        let (header, stream) =
            pod::from_bytes::<CompressionHeader64<LE>>(&bytes).map_err(|()| Loss::Damage)?;
        Loss::check(limits::DEBUG_SECTION, header.ch_size.get(LE))?;
        Loss::check(limits::DEBUG_EXPANSION, header.ch_size.get(LE) / self.window.size)?;
        let size = header.ch_size.get(LE) as usize;
        let expanded = match header.ch_type.get(LE) {
            elf::ELFCOMPRESS_ZLIB => {
                miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, size)
                    .map_err(|_| Loss::Damage)
            }
            elf::ELFCOMPRESS_ZSTD => {
                Ruzstd::default().expand(stream, size).map_err(|error| match error {
                    ExpandError::OutOfMemory => Loss::OutOfMemory,
                    _ => Loss::Damage,
                })
            }
            _ => Err(Loss::Damage),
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
        let (_, [short, long]) =
            ABSOLUTE.into_iter().find(|(machine, _)| *machine == self.header.e_machine.get(LE))?;
        let mut bytes: Vec<u8> = bytes.into_owned();
        for entry in
            pod::slice_from_all_bytes::<Rela64<LE>>(&self.section_data(table).ok()?).ok()?
        {
            let info = entry.r_info.get(LE);
            let size = match info as u32 {
                kind if kind == short => 4,
                kind if kind == long => 8,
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
