//! Parameter names and types, and the members of structs, from DWARF.
//!
//! Debug info only ever labels a layout: every offset and size of an argument is the metadata's.
//! Whatever is damaged, or does not fit the metadata, is left out.

mod entries;
mod members;
mod types;

use alloc::{string::String, vec::Vec};

use gimli::constants as dw;
use hashbrown::HashMap;

use crate::abi::ValueKind;
use crate::elf::Elf;
use crate::{Arg, Kernel, Layout, Member, limits};
use entries::{Dwarf, Entry, SECTIONS};

/// Clang 21 moves an OpenCL kernel's body to a function with this before its name.
const OPENCL_BODY: &[u8] = b"__clang_ocl_kern_imp_";
/// How many functions of one name are tried.
const NAMESAKES: usize = 4;

pub(crate) fn load(elf: &Elf, kernels: &mut [Kernel]) {
    let Some(sections) = elf.debug_sections(SECTIONS) else { return };
    let dwarf = Dwarf::new(sections.each_ref().map(|section| &**section));
    let functions = find_functions(&dwarf, kernels);
    for (Kernel { layout, .. }, namesakes) in kernels.iter_mut().zip(functions) {
        let read = |&at: &usize| dwarf.bounded(|| parameters(&dwarf, at, layout));
        if let Some(parameters) = namesakes.iter().find_map(read) {
            label(layout, parameters);
        }
    }
}

/// For each kernel, the offsets of the definitions that have its name, exported ones first.
fn find_functions(dwarf: &Dwarf, kernels: &[Kernel]) -> Vec<Vec<usize>> {
    let mut found: HashMap<&[u8], Vec<usize>> =
        kernels.iter().map(|kernel| (kernel.name.as_bytes(), Vec::new())).collect();
    dwarf.each_function(&mut |function| {
        let declaration = dwarf.follow(function, dw::DW_AT_specification);
        let named = declaration.as_ref().unwrap_or(function);
        let names = [dw::DW_AT_linkage_name, dw::DW_AT_MIPS_linkage_name, dw::DW_AT_name];
        let name = names.into_iter().find_map(|name| dwarf.bytes(named, name));
        let name = name.map(|name| name.strip_prefix(OPENCL_BODY).unwrap_or(name));
        if let Some(namesakes) = name.and_then(|name| found.get_mut(name)) {
            let place = if named.has(dw::DW_AT_external) { 0 } else { namesakes.len() };
            namesakes.insert(place, function.offset);
            namesakes.truncate(NAMESAKES);
        }
    });
    kernels.iter().map(|kernel| found[kernel.name.as_bytes()].clone()).collect()
}

struct Parameter {
    name: Option<String>,
    type_name: String,
    members: Vec<Member>,
}

/// The function's parameters, if they are as many and as large as the explicit arguments.
fn parameters(dwarf: &Dwarf, function: usize, layout: &Layout) -> Option<Vec<Parameter>> {
    let mut declared = dwarf.children(&dwarf.entry(function)?)?;
    declared.retain(|child| child.tag == dw::DW_TAG_formal_parameter);
    if declared.len() != layout.explicit_args().count() {
        return None;
    }
    let mut room = limits::MEMBERS.max as usize;
    let read = |(entry, arg)| {
        let of_type = dwarf.unqualified(dwarf.type_of(entry)?)?;
        is_as_large(dwarf, &of_type, arg).then_some(())?;
        let members = dwarf.bounded(|| members::of_type(dwarf, &of_type, room)).unwrap_or_default();
        room -= members.len();
        Some(Parameter { name: dwarf.name(entry), type_name: dwarf.spell(&of_type)?, members })
    };
    declared.iter().zip(layout.explicit_args()).map(read).collect()
}

fn is_as_large<'a>(dwarf: &Dwarf<'a>, of_type: &Entry<'a>, arg: &Arg) -> bool {
    // Producers number address spaces differently, so the metadata says how wide a pointer is.
    if dwarf.underlying(of_type).is_some_and(|it| it.tag == dw::DW_TAG_pointer_type) {
        return arg.size == 8 || (arg.size == 4 && arg.kind != ValueKind::ByValue);
    }
    dwarf.size(of_type) == Some(arg.size)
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
