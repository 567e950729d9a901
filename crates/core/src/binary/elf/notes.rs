//! The notes of a code object. The linker keeps one metadata note for each object that it joins.

use alloc::{borrow::Cow, format, string::String, vec::Vec};
use core::cell::LazyCell;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::NoteIterator;

use super::Elf;
use crate::model::{Cause, Problem, le, target};

const AMD_CODE_OBJECT_VERSION: u32 = 1;
const AMD_ISA_VERSION: u32 = 3;
const AMD_YAML_METADATA: u32 = 10;
const AMDGPU_METADATA: u32 = 32;

/// The bytes of every note section, each with its file offset and alignment.
pub(crate) struct Notes<'a>(Vec<(u64, u64, Cow<'a, [u8]>)>);

#[derive(Default)]
pub(crate) struct Contents<'a> {
    pub metadata: Vec<Metadata<'a>>,
    /// The processor that a v2 note names.
    pub processor: Option<String>,
    pub problem: Option<Problem>,
}

pub(crate) struct Metadata<'a> {
    pub offset: u64,
    pub bytes: &'a [u8],
    pub is_yaml: bool,
}

impl<'a> Elf<'a> {
    /// Reads the note sections or, where there are none, the note segments.
    pub fn notes(&self) -> Result<Notes<'a>, Problem> {
        let sections =
            self.sections.iter().filter(|section| section.sh_type.get(LE) == elf::SHT_NOTE);
        let mut ranges: Vec<_> = sections
            .map(|s| (s.sh_offset.get(LE), s.sh_size.get(LE), s.sh_addralign.get(LE)))
            .collect();
        if ranges.is_empty() {
            let segments =
                self.segments.iter().filter(|segment| segment.p_type.get(LE) == elf::PT_NOTE);
            ranges.extend(
                segments.map(|s| (s.p_offset.get(LE), s.p_filesz.get(LE), s.p_align.get(LE))),
            );
        }
        if ranges.iter().fold(0u64, |total, range| total.saturating_add(range.1)) > self.window.size
        {
            return Err(self.window.problem(Cause::malformed("the note sections overlap")));
        }
        let read = |(offset, size, align)| {
            Ok((self.window.start + offset, align, self.read(offset, size, "a note section")?))
        };
        ranges.into_iter().map(read).collect::<Result<_, _>>().map(Notes)
    }
}

impl Notes<'_> {
    pub fn contents(&self) -> Contents<'_> {
        let mut contents = Contents::default();
        for (offset, align, bytes) in &self.0 {
            // AMDGPU notes are padded to 4 whatever their section says, but other notes may need 8.
            let mut found = Contents::default();
            if found.walk(*offset, 4, bytes).is_err() && *align == 8 {
                let mut wider = Contents::default();
                if wider.walk(*offset, 8, bytes).is_ok() {
                    found = wider;
                }
            }
            contents.metadata.append(&mut found.metadata);
            contents.processor = contents.processor.or(found.processor);
            contents.problem = contents.problem.or(found.problem);
        }
        contents
    }
}

impl<'a> Contents<'a> {
    fn walk(&mut self, base: u64, align: u64, bytes: &'a [u8]) -> Result<(), ()> {
        let mut notes = NoteIterator::<FileHeader64<LE>>::new(LE, align, bytes).map_err(drop)?;
        let mut read_to = base;
        let is_v1 = LazyCell::new(|| !has_yaml(bytes));
        loop {
            let note = match notes.next() {
                Ok(Some(note)) => note,
                Ok(None) => return Ok(()),
                Err(error) => {
                    self.problem = Some(
                        Cause::malformed(format!("a note cannot be read ({error})")).at(read_to),
                    );
                    return Err(());
                }
            };
            let desc = note.desc();
            let offset = base + desc.as_ptr().addr().saturating_sub(bytes.as_ptr().addr()) as u64;
            read_to = read_to.max((offset + desc.len() as u64).next_multiple_of(4));
            match (note.name(), note.n_type(LE).0) {
                (b"AMDGPU", AMDGPU_METADATA) => {
                    self.metadata.push(Metadata { offset, bytes: desc, is_yaml: false })
                }
                (b"AMD", AMD_YAML_METADATA) => {
                    self.metadata.push(Metadata { offset, bytes: desc, is_yaml: true })
                }
                (b"AMD", AMD_ISA_VERSION) if desc.len() >= 16 => {
                    self.processor = Some(target::of_isa_version(
                        le(desc, 4, 4),
                        le(desc, 8, 4),
                        le(desc, 12, 4),
                    ));
                }
                // Code object v1 has no metadata, and its writer padded notes in a way of its own.
                (b"AMD", AMD_CODE_OBJECT_VERSION) if le(desc, 0, 4) == 1 && *is_v1 => {
                    return Ok(());
                }
                _ => {}
            }
        }
    }
}

fn has_yaml(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"Kernels:").is_some()
}
