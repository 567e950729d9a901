//! The global variables of a linked code object.

use alloc::{string::String, vec::Vec};

use hashbrown::HashSet;
use object::LittleEndian as LE;
use object::elf::{self, Sym64};
use object::pod;

use super::Elf;
use crate::binary::source::Window;

/// A global variable that a kernel may reach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable<'a> {
    /// Its symbol.
    pub name: String,
    /// Where it is loaded, from the kernel's descriptor.
    pub distance: i64,
    /// In bytes.
    pub size: u64,
    /// What it starts as. Any further bytes are 0.
    pub initial: &'a [u8],
    /// Whether a loader finds it by its name.
    pub is_exported: bool,
}

/// Those of `image`, for the kernel whose descriptor has this symbol. There are none if its code
/// reaches nothing outside itself. `None` if `image` has no such kernel.
pub fn variables<'a>(image: &'a [u8], symbol: &str) -> Option<Vec<Variable<'a>>> {
    let file = Elf::parse(Window::whole(&image)).ok()?;
    let descriptor = file.symbols(&[Some(symbol)]).pop()??.st_value.get(LE);
    if !file.reaches_out(symbol) {
        return Some(Vec::new());
    }
    let exported = file.section_symbols(elf::SHT_DYNSYM).or_else(|| file.dynamic_symbols());
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for (table, is_exported) in [(exported, true), (file.section_symbols(elf::SHT_SYMTAB), false)] {
        let (symbols, strings) = table.unwrap_or_default();
        for symbol in pod::slice_from_all_bytes::<Sym64<LE>>(&symbols).unwrap_or_default() {
            let (address, size) = (symbol.st_value.get(LE), symbol.st_size.get(LE));
            if symbol.st_type() != elf::STT_OBJECT || size == 0 || !seen.insert(address) {
                continue;
            }
            let name =
                strings.get(symbol.st_name.get(LE) as usize..)?.split(|&byte| byte == 0).next()?;
            let stored = |(offset, room): (u64, u64)| {
                image.get(offset as usize..)?.get(..room.min(size) as usize)
            };
            found.extend((!name.ends_with(b".kd")).then(|| Variable {
                name: String::from_utf8_lossy(name).into(),
                distance: address.wrapping_sub(descriptor) as i64,
                size,
                initial: file.locate(address).and_then(stored).unwrap_or_default(),
                is_exported,
            }));
        }
    }
    Some(found)
}
