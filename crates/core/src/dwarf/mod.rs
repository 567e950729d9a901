//! Parameter names and types, and the members of structs, from DWARF.
//!
//! Debug info only ever labels a layout: every offset and size of an argument is the metadata's.
//! Whatever is damaged, or does not fit the metadata, is left out.

mod entries;
mod functions;
mod members;
mod parameters;
mod strides;
mod types;

use alloc::{rc::Rc, vec::Vec};

use gimli::constants as dw;
use hashbrown::HashMap;

use crate::elf::Elf;
use crate::{Kernel, Layout, limits};
use entries::{Dwarf, SECTIONS};
use functions::{Form, Function};
use parameters::{Known, Parameter};

/// Clang 21 moves an OpenCL kernel's body to a function with this before its name.
const OPENCL_BODY: &[u8] = b"__clang_ocl_kern_imp_";
/// How many functions of one name are tried.
const NAMESAKES: usize = 4;

pub(crate) fn load(elf: &Elf, kernels: &mut [Kernel]) {
    let Some(sections) = elf.debug_sections(SECTIONS) else { return };
    let dwarf = Dwarf::new(sections.each_ref().map(|section| &**section));
    let mut known = Known::default();
    let mut unlabelled: Vec<_> = kernels.iter_mut().collect();
    for form in [Form::Concrete, Form::Abstract] {
        if unlabelled.is_empty() {
            return;
        }
        let functions = dwarf.functions(form);
        let mut of_kernels = namesakes(&dwarf, &functions, &unlabelled).into_iter();
        unlabelled.retain_mut(|Kernel { layout, .. }| {
            let read = |function| dwarf.bounded(|| known.parameters(&dwarf, function, layout));
            let found = of_kernels.next().into_iter().flatten().find_map(read);
            found.map(|parameters| label(layout, &parameters)).is_none()
        });
    }
}

/// For each kernel, the definitions that have its name, exported ones first.
fn namesakes<'f, 'a>(
    dwarf: &Dwarf,
    functions: &'f [Function<'a>],
    kernels: &[&mut Kernel],
) -> Vec<Vec<&'f Function<'a>>> {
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

/// The metadata's own names and types stand. Types from the mangled name give way, having lost
/// their typedefs.
fn label(layout: &mut Layout, parameters: &[Rc<Parameter>]) {
    let lacks_names = layout.explicit_args().all(|arg| arg.name.is_none());
    let lacks_types =
        layout.types_derived || layout.explicit_args().all(|arg| arg.type_name.is_none());
    let args = layout.args.iter_mut().filter(|arg| !arg.kind.is_implicit());
    let mut room = limits::MEMBERS.max as usize;
    for (arg, parameter) in args.zip(parameters) {
        if lacks_names {
            layout.debug_info.names |= parameter.name.is_some();
            arg.name.clone_from(&parameter.name);
        }
        if lacks_types {
            (layout.debug_info.types, layout.types_derived) = (true, false);
            arg.type_name = Some(parameter.of_type.name.clone());
        }
        arg.members = parameter.of_type.members_within(&mut room).to_vec();
        layout.debug_info.members |= !arg.members.is_empty();
    }
}
