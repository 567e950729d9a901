//! Parameter names and types, and the members of structs, from DWARF.
//!
//! Debug info only ever labels a layout: every offset and size of an argument is the metadata's.
//! Whatever is damaged, or does not fit the metadata, is left out.

mod entries;
mod functions;
mod members;
mod types;

use alloc::{string::String, vec::Vec};

use gimli::constants as dw;
use hashbrown::HashMap;

use crate::abi::ValueKind;
use crate::elf::Elf;
use crate::{Arg, Kernel, Layout, Member, limits};
use entries::{Dwarf, SECTIONS};
use functions::Function;

/// Clang 21 moves an OpenCL kernel's body to a function with this before its name.
const OPENCL_BODY: &[u8] = b"__clang_ocl_kern_imp_";
/// How many functions of one name are tried.
const NAMESAKES: usize = 4;

pub(crate) fn load(elf: &Elf, kernels: &mut [Kernel]) {
    let Some(sections) = elf.debug_sections(SECTIONS) else { return };
    let dwarf = Dwarf::new(sections.each_ref().map(|section| &**section));
    let functions = dwarf.functions();
    let of_kernels = namesakes(&dwarf, &functions, kernels);
    let mut types = Types::new();
    for (Kernel { layout, .. }, namesakes) in kernels.iter_mut().zip(of_kernels) {
        let read = |function| dwarf.bounded(|| parameters(&dwarf, &mut types, function, layout));
        if let Some(parameters) = namesakes.into_iter().find_map(read) {
            label(layout, parameters);
        }
    }
}

/// For each kernel, the definitions that have its name, exported ones first.
fn namesakes<'f>(
    dwarf: &Dwarf,
    functions: &'f [Function],
    kernels: &[Kernel],
) -> Vec<Vec<&'f Function>> {
    let mut found: HashMap<&[u8], Vec<&Function>> =
        kernels.iter().map(|kernel| (kernel.name.as_bytes(), Vec::new())).collect();
    for function in functions {
        let entry = dwarf.entry(function.offset).filter(|it| !it.has(dw::DW_AT_declaration));
        let Some(entry) = entry else { continue };
        let named = dwarf.follow(&entry, dw::DW_AT_specification).unwrap_or(entry);
        let names = [dw::DW_AT_linkage_name, dw::DW_AT_MIPS_linkage_name, dw::DW_AT_name];
        let name = names.into_iter().find_map(|name| dwarf.bytes(&named, name));
        let name = name.map(|name| name.strip_prefix(OPENCL_BODY).unwrap_or(name));
        if let Some(namesakes) = name.and_then(|name| found.get_mut(name)) {
            let place = if named.has(dw::DW_AT_external) { 0 } else { namesakes.len() };
            namesakes.insert(place, function);
            namesakes.truncate(NAMESAKES);
        }
    }
    kernels.iter().map(|kernel| found[kernel.name.as_bytes()].clone()).collect()
}

struct Parameter {
    name: Option<String>,
    type_name: String,
    members: Vec<Member>,
}

/// The types read so far, by offset. A library's million parameters have a few hundred.
type Types = HashMap<usize, Option<Type>>;

struct Type {
    is_pointer: bool,
    size: Option<u32>,
    name: String,
    members: Vec<Member>,
}

impl Type {
    fn read<'a>(dwarf: &'a Dwarf<'a>, offset: usize) -> Option<Self> {
        let entry = dwarf.unqualified(dwarf.entry(offset)?)?;
        Some(Self {
            is_pointer: dwarf
                .underlying(&entry)
                .is_some_and(|it| it.tag == dw::DW_TAG_pointer_type),
            size: dwarf.size(&entry),
            name: dwarf.spell(&entry)?,
            members: dwarf.bounded(|| members::of_type(dwarf, &entry)).unwrap_or_default(),
        })
    }

    fn is_as_large(&self, arg: &Arg) -> bool {
        // Producers number address spaces differently, so the metadata says how wide a pointer is.
        if self.is_pointer {
            return arg.size == 8 || (arg.size == 4 && arg.kind != ValueKind::ByValue);
        }
        self.size == Some(arg.size)
    }
}

/// The function's parameters, if they are as many and as large as the explicit arguments.
fn parameters<'a>(
    dwarf: &'a Dwarf<'a>,
    types: &mut Types,
    function: &Function,
    layout: &Layout,
) -> Option<Vec<Parameter>> {
    if function.parameters.len() != layout.explicit_args().count() {
        return None;
    }
    let mut room = limits::MEMBERS.max as usize;
    let mut found = Vec::with_capacity(function.parameters.len());
    for (&offset, arg) in function.parameters.iter().zip(layout.explicit_args()) {
        let entry = dwarf.entry(offset)?;
        let at = dwarf.reference(&entry, dw::DW_AT_type)?;
        let of_type = types.entry(at).or_insert_with(|| Type::read(dwarf, at));
        let of_type = of_type.as_ref().filter(|it| it.is_as_large(arg))?;
        let members = if of_type.members.len() <= room { &of_type.members[..] } else { &[] };
        room -= members.len();
        // Copies draw on the budget too, or a small file could fill the memory with them.
        let copied =
            members.iter().map(|it| size_of::<Member>() + it.name.len() + it.type_name.len());
        dwarf.spend(of_type.name.len() + copied.sum::<usize>())?;
        let (type_name, members) = (of_type.name.clone(), members.to_vec());
        found.push(Parameter { name: dwarf.name(&entry), type_name, members });
    }
    Some(found)
}

/// The metadata's own names and types stand. Types from the mangled name give way, having lost
/// their typedefs.
fn label(layout: &mut Layout, parameters: Vec<Parameter>) {
    let lacks_names = layout.explicit_args().all(|arg| arg.name.is_none());
    let lacks_types =
        layout.types_derived || layout.explicit_args().all(|arg| arg.type_name.is_none());
    let args = layout.args.iter_mut().filter(|arg| !arg.kind.is_implicit());
    for (arg, parameter) in args.zip(parameters) {
        if lacks_names {
            layout.debug_info.names |= parameter.name.is_some();
            arg.name = parameter.name;
        }
        if lacks_types {
            (layout.debug_info.types, layout.types_derived) = (true, false);
            arg.type_name = Some(parameter.type_name);
        }
        layout.debug_info.members |= !parameter.members.is_empty();
        arg.members = parameter.members;
    }
}
