//! Finds a symbol's bytes, with or without section headers.

use alloc::{borrow::Cow, vec, vec::Vec};

use hashbrown::HashSet;
use object::LittleEndian as LE;
use object::elf::{self, Dyn64, FileHeader64, Sym64};
use object::pod;
use object::read::elf::{GnuHashTable, HashTable};

use super::{Elf, read_table};
use crate::model::limits;
use crate::model::repeats::first_places;

type Table<'a> = (Cow<'a, [u8]>, Cow<'a, [u8]>);

impl<'a> Elf<'a> {
    /// For each name, the offset in this ELF of the bytes that its symbol points at.
    pub fn find_symbols(&self, names: &[Option<&str>]) -> Vec<Option<u64>> {
        self.symbols(names).iter().map(|symbol| self.offset_of_symbol(symbol.as_ref()?)).collect()
    }

    /// For each name, a symbol that points at bytes of this ELF.
    pub(super) fn symbols(&self, names: &[Option<&str>]) -> Vec<Option<Sym64<LE>>> {
        let (firsts, first_of) = first_places(names.iter().map(|name| name.map(str::as_bytes)));
        let mut found = vec![None; names.len()];
        let mut missing = firsts.len();
        let longest = names.iter().flatten().map(|name| name.len()).max().unwrap_or(0);
        // Local symbols, and those of a relocatable object, are in `.symtab` alone.
        for kind in [elf::SHT_DYNSYM, elf::SHT_SYMTAB] {
            if missing == 0 {
                break;
            }
            let table = self.section_symbols(kind);
            let table =
                table.or_else(|| (kind == elf::SHT_DYNSYM).then(|| self.dynamic_symbols())?);
            let Some((symbols, strings)) = table else { continue };
            let mut left = limits::SYMBOL_NAMES.of((symbols.len() + strings.len()) as u64);
            let symbols = pod::slice_from_all_bytes::<Sym64<LE>>(&symbols).unwrap_or_default();
            // Most searches are for descriptors, and so never read the name of a function.
            let is_function = |symbol: &&Sym64<LE>| symbol.st_type() == elf::STT_FUNC;
            let others = symbols.iter().filter(|symbol| !is_function(symbol));
            for symbol in others.chain(symbols.iter().filter(is_function)) {
                let name = strings.get(symbol.st_name.get(LE) as usize..).unwrap_or_default();
                let name = &name[..name.len().min(longest + 1)];
                let end = memchr::memchr(0, name);
                let Some(rest) = left.checked_sub(end.unwrap_or(name.len()) as u64) else { break };
                left = rest;
                let first = end.and_then(|end| firsts.get(&name[..end]));
                if let Some(slot @ None) = first.map(|&first| &mut found[first]) {
                    *slot = self.offset_of_symbol(symbol).map(|_| *symbol);
                    missing -= usize::from(slot.is_some());
                }
                if missing == 0 {
                    break;
                }
            }
        }
        first_of.into_iter().map(|first| found[first]).collect()
    }

    /// Whether `.symtab` has this name, even for a variable that takes no bytes of the file.
    pub fn defines(&self, name: &str) -> bool {
        let (symbols, strings) = self.section_symbols(elf::SHT_SYMTAB).unwrap_or_default();
        let symbols = pod::slice_from_all_bytes::<Sym64<LE>>(&symbols).unwrap_or_default();
        symbols.iter().any(|symbol| {
            let own = strings.get(symbol.st_name.get(LE) as usize..).unwrap_or_default();
            own.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.first() == Some(&0))
        })
    }

    /// Where each symbol that has a size starts, as an offset in this ELF.
    pub fn sized_starts(&self) -> HashSet<u64> {
        let table = self.section_symbols(elf::SHT_SYMTAB);
        let table = table.or_else(|| self.section_symbols(elf::SHT_DYNSYM));
        let (bytes, _) = table.or_else(|| self.dynamic_symbols()).unwrap_or_default();
        let symbols = pod::slice_from_all_bytes::<Sym64<LE>>(&bytes).unwrap_or_default();
        let sized = symbols.iter().filter(|symbol| symbol.st_size.get(LE) > 0);
        sized.filter_map(|symbol| self.offset_of_symbol(symbol)).collect()
    }

    pub(super) fn section_symbols(&self, kind: elf::SectionType) -> Option<Table<'a>> {
        let symbols = self.sections.iter().find(|section| section.sh_type.get(LE) == kind)?;
        let strings = self.sections.get(symbols.sh_link.get(LE) as usize)?;
        Some((self.section_data(symbols).ok()?, self.section_data(strings).ok()?))
    }

    /// The table that the loader uses. Only a hash table tells its length.
    pub(super) fn dynamic_symbols(&self) -> Option<Table<'a>> {
        const WHAT: &str = "the dynamic symbols";
        let dynamic =
            self.segments.iter().find(|segment| segment.p_type.get(LE) == elf::PT_DYNAMIC)?;
        let count = dynamic.p_filesz.get(LE) / size_of::<Dyn64<LE>>() as u64;
        let entries =
            read_table::<Dyn64<LE>>(self.window, dynamic.p_offset.get(LE), count, WHAT).ok()?;
        let value = |tag| {
            entries.iter().find(|entry| entry.d_tag.get(LE) == tag).map(|entry| entry.d_val.get(LE))
        };
        let located = |tag| self.locate(value(tag)?);
        let to_segment_end =
            |tag| located(tag).and_then(|(offset, room)| self.read(offset, room, WHAT).ok());

        let count = match to_segment_end(elf::DT_HASH) {
            Some(hash) => {
                HashTable::<FileHeader64<LE>>::parse(LE, &hash).ok()?.symbol_table_length()
            }
            None => {
                let hash = to_segment_end(elf::DT_GNU_HASH)?;
                GnuHashTable::<FileHeader64<LE>>::parse(LE, &hash).ok()?.symbol_table_length(LE)?
            }
        };
        let symbols = self.read(
            located(elf::DT_SYMTAB)?.0,
            u64::from(count) * size_of::<Sym64<LE>>() as u64,
            WHAT,
        );
        let strings = self.read(located(elf::DT_STRTAB)?.0, value(elf::DT_STRSZ)?, WHAT);
        Some((symbols.ok()?, strings.ok()?))
    }

    pub(super) fn offset_of_symbol(&self, symbol: &Sym64<LE>) -> Option<u64> {
        let (section, value) = (symbol.st_shndx.get(LE), symbol.st_value.get(LE));
        if section == elf::SHN_UNDEF {
            return None;
        }
        if self.header.e_type.get(LE) == elf::ET_REL {
            return self.sections.get(usize::from(section.0))?.sh_offset.get(LE).checked_add(value);
        }
        Some(self.locate(value)?.0)
    }

    /// The file offset of a loaded address, and how many bytes its segment has from there.
    pub(super) fn locate(&self, address: u64) -> Option<(u64, u64)> {
        self.segments.iter().filter(|segment| segment.p_type.get(LE) == elf::PT_LOAD).find_map(
            |segment| {
                let within = address.checked_sub(segment.p_vaddr.get(LE))?;
                let room = segment.p_filesz.get(LE).checked_sub(within).filter(|&room| room > 0)?;
                Some((segment.p_offset.get(LE) + within, room))
            },
        )
    }
}
