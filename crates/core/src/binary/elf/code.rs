//! Finds the instructions of kernels.

use alloc::vec::Vec;

use object::LittleEndian as LE;
use object::elf::{self, Sym64};

use super::Elf;
use crate::binary::source::Window;
use crate::model::{Kernel, le};

/// Where both kinds of descriptor hold the distance from themselves to the entry.
const ENTRY_OFFSET: u64 = 16;

impl<'a> Elf<'a> {
    /// For each descriptor's symbol, the code from its entry to the end of its function. Where no
    /// symbol gives that end, the code runs to the end of its segment or section.
    pub fn kernel_code(&self, descriptors: &[Option<&str>]) -> Vec<Option<Window<'a>>> {
        let functions =
            descriptors.iter().map(|name| name.map(|n| Kernel::name_in_symbol(n).unwrap_or(n)));
        let names: Vec<_> = descriptors.iter().copied().chain(functions).collect();
        let symbols = self.symbols(&names);
        let (descriptors, functions) = symbols.split_at(descriptors.len());
        let has_no_size = |function: &&Sym64<LE>| function.st_size.get(LE) == 0;
        let is_in_doubt = functions.iter().flatten().any(|function| has_no_size(&function));
        let taken = if is_in_doubt { self.sized_starts() } else { Default::default() };
        let place = |own: &Option<Sym64<LE>>| {
            self.offset_of_symbol(own.as_ref()?)?.checked_add(ENTRY_OFFSET)
        };
        let places: Vec<_> = descriptors.iter().map(place).collect();
        let distances = self.window.read_each(&places, 8, |bytes| le(bytes, 0, 8));
        let code = |index: usize| {
            let function = &functions[index];
            let code =
                self.code_of(descriptors[index].as_ref()?, distances[index]?, function.as_ref())?;
            // A kernel whose body is `unreachable` has no code, so the next one starts there too.
            let start =
                function.as_ref().filter(has_no_size).and_then(|f| self.offset_of_symbol(f));
            Some(if start.is_some_and(|start| taken.contains(&start)) {
                code.take(0)
            } else {
                code
            })
        };
        (0..descriptors.len()).map(code).collect()
    }

    /// All that a linked object has the GPU execute.
    pub fn executable(&self) -> Option<Window<'a>> {
        let spans = (self.segments.iter())
            .filter(|segment| segment.p_flags.get(LE).0 & elf::PF_X.0 != 0)
            .map(|segment| (segment.p_offset.get(LE), segment.p_filesz.get(LE)))
            .map(|(start, size)| start..start.saturating_add(size));
        let all = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
        Some(self.window.skip(all.start).take(all.end - all.start))
    }

    fn code_of(
        &self,
        descriptor: &Sym64<LE>,
        distance: u64,
        function: Option<&Sym64<LE>>,
    ) -> Option<Window<'a>> {
        let is_linked = self.header.e_type.get(LE) != elf::ET_REL;
        // Until it is linked, the distance to another section is a relocation, and 0 here.
        let from = if is_linked || distance != 0 { descriptor } else { function? };
        let entry = from.st_value.get(LE).wrapping_add(distance);
        let (offset, room) = if is_linked {
            self.locate(entry)?
        } else {
            let section = self.sections.get(usize::from(from.st_shndx.get(LE).0))?;
            let room = section.sh_size.get(LE).checked_sub(entry)?;
            (section.sh_offset.get(LE).checked_add(entry)?, room)
        };
        let size = function.and_then(|function| {
            let skipped = entry.checked_sub(function.st_value.get(LE))?;
            function.st_size.get(LE).checked_sub(skipped).filter(|&size| size > 0)
        });
        Some(self.window.skip(offset).take(room.min(size.unwrap_or(room))))
    }
}
