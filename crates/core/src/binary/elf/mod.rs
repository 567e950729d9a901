//! An AMDGPU ELF file, read by ranges: its header and tables here, the rest on demand.

mod code;
mod debug;
mod digest;
mod notes;
mod symbols;
pub mod variables;

use alloc::{borrow::Cow, vec::Vec};

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::pod::{self, Pod};

use crate::binary::source::{CachedStart, Window};
use crate::model::{Cause, Foreign, Problem, limits};

pub(crate) use notes::Notes;

pub(crate) const MAGIC: &[u8] = &elf::ELFMAG;
pub(crate) const FLAGS_AT: usize = core::mem::offset_of!(FileHeader64<LE>, e_flags);
pub(crate) const HEADER_SIZE: u64 = size_of::<FileHeader64<LE>>() as u64;
const USUAL_HEADERS: u64 = HEADER_SIZE + 10 * size_of::<ProgramHeader64<LE>>() as u64;
/// `.comment` is short, and one of a few unloaded string sections: the others are DWARF's.
const COMMENT_SIZE: u64 = 4096;
const MOST_STRING_SECTIONS: usize = 8;

pub(crate) struct Elf<'a> {
    pub window: Window<'a>,
    header: FileHeader64<LE>,
    sections: Vec<SectionHeader64<LE>>,
    segments: Vec<ProgramHeader64<LE>>,
    /// Set if the section table is gone though every segment is whole, as in a loaded image.
    pub lost_sections: Option<Problem>,
}

/// Whether `bytes` start with a 64-bit little-endian ELF header for an AMD GPU.
pub(crate) fn is_amdgpu(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF\x02\x01\x01")
        && bytes.get(18..20) == Some(&elf::EM_AMDGPU.0.to_le_bytes())
}

/// By the program headers alone. A linker puts the descriptors in the first segment that it loads.
pub(crate) fn ends_of_notes_and_descriptors(object: Window) -> Result<(u64, u64), Problem> {
    let (_, segments) = read_headers(object)?;
    let end = |kind| {
        let first = segments.iter().find(|segment| segment.p_type.get(LE) == kind);
        first.map_or(0, |it| it.p_offset.get(LE).saturating_add(it.p_filesz.get(LE)))
    };
    Ok((end(elf::PT_NOTE), end(elf::PT_LOAD)))
}

/// The file's header and the program headers, which mostly follow it and so take no further read.
fn read_headers(object: Window) -> Result<(FileHeader64<LE>, Vec<ProgramHeader64<LE>>), Problem> {
    let start = CachedStart::read(object, USUAL_HEADERS)?;
    let object = Window { source: &start, ..object };
    let header = read_table::<FileHeader64<LE>>(object, 0, 1, "the ELF header")?[0];
    let count = header.e_phnum.get(LE).into();
    limits::ELF_SEGMENTS.check(count).map_err(|cause| object.problem(cause))?;
    Ok((header, read_table(object, header.e_phoff.get(LE), count, "the ELF program header table")?))
}

impl<'a> Elf<'a> {
    /// Reads the ELF at the start of `window`, and narrows the window to it.
    pub fn parse(window: Window<'a>) -> Result<Self, Problem> {
        let (header, segments) = read_headers(window)?;
        let mut elf = Self { window, header, sections: Vec::new(), segments, lost_sections: None };

        let segment_ends = elf
            .segments
            .iter()
            .map(|segment| segment.p_offset.get(LE).saturating_add(segment.p_filesz.get(LE)));
        let mut end = segment_ends.fold(table_end(header.e_phoff.get(LE), &elf.segments), u64::max);
        window.part(0, end, "the code object")?;

        match elf.read_sections() {
            Ok((sections, sections_end)) => (elf.sections, end) = (sections, end.max(sections_end)),
            Err(problem) if elf.segments.is_empty() => return Err(problem),
            Err(problem) => elf.lost_sections = Some(problem),
        }
        elf.window = window.take(end.max(HEADER_SIZE));
        Ok(elf)
    }

    fn read_sections(&self) -> Result<(Vec<SectionHeader64<LE>>, u64), Problem> {
        const WHAT: &str = "the ELF section table";
        let at = self.header.e_shoff.get(LE);
        let count = match self.header.e_shnum.get(LE) {
            _ if at == 0 => 0,
            // A count that does not fit the header stands in the first section.
            0 => read_table::<SectionHeader64<LE>>(self.window, at, 1, WHAT)?[0].sh_size.get(LE),
            count => count.into(),
        };
        let sections: Vec<SectionHeader64<LE>> = read_table(self.window, at, count, WHAT)?;
        let stored = sections
            .iter()
            .filter(|section| ![elf::SHT_NOBITS, elf::SHT_NULL].contains(&section.sh_type.get(LE)));
        let ends =
            stored.map(|section| section.sh_offset.get(LE).saturating_add(section.sh_size.get(LE)));
        let end = ends.fold(table_end(at, &sections), u64::max);
        self.window.part(0, end, "the code object")?;
        Ok((sections, end))
    }

    pub fn flags(&self) -> u32 {
        self.header.e_flags.get(LE).0
    }

    /// The code object version, or why this is not an HSA code object.
    pub fn version(&self) -> Result<u8, Foreign> {
        match self.header.e_ident.os_abi.0 {
            64 => Ok(self.header.e_ident.abi_version.saturating_add(2)),
            65 => Err(Foreign::Pal),
            66 => Err(Foreign::Mesa),
            _ => Err(Foreign::NotHsa),
        }
    }

    /// Whether it is what `objcopy --only-keep-debug` or `-gsplit-dwarf` sets apart.
    pub fn is_debug_only(&self) -> bool {
        let is_loaded =
            |section: &SectionHeader64<LE>| section.sh_flags.get(LE).0 & elf::SHF_ALLOC.0 != 0;
        let is_of = |section: &SectionHeader64<LE>, kind| section.sh_type.get(LE) == kind;
        let is_split = |section: &SectionHeader64<LE>| {
            is_of(section, elf::SHT_PROGBITS)
                && section.sh_flags.get(LE).0 & elf::SHF_EXCLUDE.0 != 0
        };
        let is_hollow_code = |section: &SectionHeader64<LE>| {
            is_of(section, elf::SHT_NOBITS)
                && section.sh_flags.get(LE).0 & elf::SHF_EXECINSTR.0 != 0
        };
        self.sections.iter().any(is_hollow_code)
            || self.sections.iter().any(is_split) && !self.sections.iter().any(is_loaded)
    }

    /// The major version of the clang that `.comment` names.
    pub fn clang_version(&self) -> Option<u32> {
        const BEFORE: &[u8] = b"clang version ";
        let is_comment = |section: &&SectionHeader64<LE>| {
            let flags = section.sh_flags.get(LE);
            flags.0 & (elf::SHF_STRINGS.0 | elf::SHF_ALLOC.0) == elf::SHF_STRINGS.0
        };
        self.sections.iter().filter(is_comment).take(MOST_STRING_SECTIONS).find_map(|section| {
            let size = section.sh_size.get(LE).min(COMMENT_SIZE);
            let text = self.read(section.sh_offset.get(LE), size, "a comment").ok()?;
            let version = &text[memchr::memmem::find(&text, BEFORE)? + BEFORE.len()..];
            str::from_utf8(version.split(|&byte| byte == b'.').next()?).ok()?.parse().ok()
        })
    }

    fn read(&self, offset: u64, size: u64, what: &str) -> Result<Cow<'a, [u8]>, Problem> {
        read_limited(self.window, offset, size, what)
    }

    fn section_data(&self, section: &SectionHeader64<LE>) -> Result<Cow<'a, [u8]>, Problem> {
        self.read(section.sh_offset.get(LE), section.sh_size.get(LE), "an ELF section")
    }
}

fn read_limited<'a>(
    window: Window<'a>,
    offset: u64,
    size: u64,
    what: &str,
) -> Result<Cow<'a, [u8]>, Problem> {
    let part = window.part(offset, size, what)?;
    limits::TABLE_SIZE.check(size).map_err(|cause| part.problem(cause))?;
    part.bytes()
}

fn read_table<T: Pod>(
    window: Window,
    offset: u64,
    count: u64,
    what: &str,
) -> Result<Vec<T>, Problem> {
    let bytes = read_limited(window, offset, count.saturating_mul(size_of::<T>() as u64), what)?;
    let table = pod::slice_from_all_bytes(&bytes)
        .map_err(|()| window.problem(Cause::malformed("a table is misaligned")))?;
    Ok(table.to_vec())
}

fn table_end<T>(offset: u64, table: &[T]) -> u64 {
    if table.is_empty() { 0 } else { offset + size_of_val(table) as u64 }
}
