//! Parameter names and types, and the members of structs, from DWARF.
//!
//! Debug info only ever labels a layout: every offset and size of an argument is the metadata's.
//! What does not fit the metadata is left out. So is what cannot be read, and the kernel says so.

mod entries;
mod functions;
mod host;
mod lanes;
mod meaning;
mod parameters;
mod strides;
mod types;

use alloc::{format, rc::Rc, vec, vec::Vec};

use gimli::constants as dw;
use smallvec::SmallVec;

use crate::model::arg_lists::{ArgLists, Labelled};
use crate::model::limits::{self, Limit};
use crate::model::repeats::first_places;
use crate::model::{Kernel, Layout};
use entries::Dwarf;
pub(crate) use entries::SECTIONS;
use functions::Form;
pub(crate) use host::{declaration, structs};
use parameters::{Known, Parameter, Signature};

/// Clang 21 moves an OpenCL kernel's body to a function with this before its name.
const OPENCL_BODY: &[u8] = b"__clang_ocl_kern_imp_";
/// How many functions of one name are tried.
const NAMESAKES: usize = 4;

/// The offsets of functions.
type Namesakes = SmallVec<[usize; 2]>;

/// Why some debug info went unread.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Loss {
    Damage,
    OutOfMemory,
    Past(Limit),
}

impl Loss {
    pub fn check(limit: Limit, value: u64) -> Result<(), Self> {
        limit.check(value).map_err(|_| Self::Past(limit))
    }

    pub fn record_in(self, kernel: &mut Kernel) {
        kernel.debug_info_loss.get_or_insert_with(|| self.reason());
    }

    pub fn reason(self) -> alloc::string::String {
        match self {
            Self::Damage => "it is damaged".into(),
            Self::OutOfMemory => "it does not fit in memory".into(),
            Self::Past(limit) => format!("it is {}", limit.exceeded()),
        }
    }
}

pub(crate) fn load(sections: [&[u8]; SECTIONS.len()], kernels: &mut [Kernel], args: &mut ArgLists) {
    let dwarf = Dwarf::new(sections);
    let mut known = Known::default();
    let mut labelled = Labelled::default();
    let mut unlabelled: Vec<_> = kernels.iter_mut().enumerate().collect();
    // What was lost in the search for functions may be any kernel's that is not found.
    let mut lost_in_search = None;
    let functions = dwarf.functions();
    for form in [Form::Concrete, Form::Abstract] {
        if unlabelled.is_empty() {
            return;
        }
        let functions = functions.iter().filter(|(_, own)| *own == form).map(|(offset, _)| *offset);
        let names = unlabelled.iter().map(|(_, kernel)| kernel.name.as_bytes());
        let mut of_kernels = namesakes(&dwarf, functions, names).into_iter();
        lost_in_search = lost_in_search.or(dwarf.take_loss());
        unlabelled.retain_mut(|(place, kernel)| {
            let list = (args.id(*place), args.of(*place));
            let read = |function| dwarf.bounded(|| known.signature(&dwarf, function, list));
            let found = of_kernels.next().into_iter().flatten().find_map(read);
            if let Some(Signature { parameters, .. }) = &found {
                // `known` keeps the parameters, so their address stands for them.
                let key = (&mut labelled, Rc::as_ptr(parameters));
                args.label((*place, &mut kernel.layout), key, |layout| label(layout, parameters));
            }
            dwarf.take_loss().into_iter().for_each(|loss| loss.record_in(kernel));
            found.is_none()
        });
    }
    if let Some(loss) = lost_in_search {
        unlabelled.into_iter().for_each(|(_, kernel)| loss.record_in(kernel));
    }
}

/// For each kernel, the definitions that have its name, exported ones first.
fn namesakes<'n>(
    dwarf: &Dwarf,
    functions: impl Iterator<Item = usize>,
    names: impl ExactSizeIterator<Item = &'n [u8]>,
) -> Vec<Namesakes> {
    let mut found = vec![Namesakes::new(); names.len()];
    let (firsts, first_of) = first_places(names.map(Some));
    for function in functions {
        let entry = dwarf.entry(function).filter(|it| !it.has(dw::DW_AT_declaration));
        let Some(entry) = entry else { continue };
        let named = dwarf.follow(&entry, dw::DW_AT_specification).unwrap_or(entry);
        let names = [dw::DW_AT_linkage_name, dw::DW_AT_MIPS_linkage_name, dw::DW_AT_name];
        let name = names.into_iter().find_map(|name| dwarf.bytes(&named, name));
        let name = name.map(|name| name.strip_prefix(OPENCL_BODY).unwrap_or(name));
        if let Some(&first) = name.and_then(|name| firsts.get(name)) {
            let namesakes = &mut found[first];
            let place = if named.has(dw::DW_AT_external) { 0 } else { namesakes.len() };
            namesakes.insert(place, function);
            namesakes.truncate(NAMESAKES);
        }
    }
    first_of.into_iter().map(|first| found[first].clone()).collect()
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
        parameter.of_type.give_to(arg, &mut room);
        layout.debug_info.members |= !arg.members.is_empty();
    }
}
