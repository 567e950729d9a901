//! The layout that a compiler would give a signature.

use alloc::{format, string::String, vec::Vec};

use crate::analysis::check::{self, Reordering};
use crate::model::abi::{Abi, Presence, ValueKind};
use crate::model::parts::SIZE_GRANULE;
use crate::model::{Arg, Kernel, Layout, Preload};
use crate::types::signature::{self, Declaration, Error, Lang, Param, Side, Source};

/// How to lay a signature out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whose vector types a C declaration means.
    pub lang: Lang,
    /// The code object version.
    pub version: u8,
    /// With `None` there is no block, unless an IR function's attributes give it a size.
    pub implicit: Option<Implicit>,
    /// Which function, if the text has several.
    pub kernel: Option<String>,
}

/// How much of the implicit block follows the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implicit {
    /// The whole block.
    Full,
    /// The block, cut to this size.
    Bytes(u32),
}

/// The layout that a compiler would give a signature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// As its metadata would describe it.
    pub kernel: Kernel,
    /// An order that makes the segment smaller. Its `saved` counts bytes of the segment.
    pub reordering: Option<Reordering>,
    /// What was chosen for the reader, who may have meant something else.
    pub notes: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Lang::Hip, 5, None)
    }
}

impl Options {
    /// For the last kernel of the text.
    pub fn new(lang: Lang, version: u8, implicit: Option<Implicit>) -> Self {
        Self { lang, version, implicit, kernel: None }
    }
}

/// Lays out a function or, if `text` has none, its last struct as the whole segment.
pub fn plan(text: &str, options: Options) -> Result<Plan, Error> {
    let source = signature::parse(text, options.lang)?;
    let mut notes = Vec::new();
    let (declaration, is_function) = choose(&source, options.kernel.as_deref(), &mut notes)?;
    let abi = Abi::of_version(options.version);
    let block_size = match options.implicit {
        Some(Implicit::Full) => abi.block_size(),
        Some(Implicit::Bytes(size)) => size,
        None => declaration.implicit_size.unwrap_or(0),
    };
    let layout = layout(&declaration, options.version, block_size);
    layout.check_limits().map_err(|cause| Error::new(format!("{cause}"), 0..0))?;
    if is_meant_as_opencl(text, &options, &declaration) {
        notes.push("This looks like OpenCL, which lays it out differently from HIP.".into());
    }
    let reordering = is_function.then(|| reordering(&declaration, block_size)).flatten();
    Ok(Plan { kernel: Kernel::new(declaration.name, layout), reordering, notes })
}

fn choose(
    source: &Source,
    wanted: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<(Declaration, bool), Error> {
    let names = source.kernel_names();
    let function = source.function(wanted, Side::Device)?;
    if let Some(wanted) = wanted.filter(|&name| function.as_ref().is_none_or(|it| it.name != name))
    {
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(Error::new(
            format!("no function is named `{wanted}`. There are: {known}"),
            0..0,
        ));
    }
    if let Some(function) = function {
        if wanted.is_none() && names.iter().any(|name| *name != function.name) {
            notes.push(format!("`{}` is the last of {} functions.", function.name, names.len()));
        }
        return Ok((function, true));
    }
    let nothing =
        "there is no function or struct here. Write one, as in `void k(float *out, int n)`";
    let mut record = source.last_struct(Side::Device)?.ok_or(Error::new(nothing, 0..0))?;
    if record.name.is_empty() {
        record.name = "struct".into();
    }
    notes.push("There is no function, so the last struct is taken as the whole segment.".into());
    Ok((record, false))
}

fn is_meant_as_opencl(text: &str, options: &Options, as_hip: &Declaration) -> bool {
    let places =
        |it: &Declaration| -> Vec<_> { it.params.iter().map(|it| (it.offset, it.size)).collect() };
    let as_opencl = || {
        let source = signature::parse(text, Lang::OpenCl).ok()?;
        source.function(Some(&as_hip.name), Side::Device).ok()?
    };
    options.lang == Lang::Hip
        && (text.contains("__kernel ") || text.contains("kernel void"))
        && as_opencl().is_some_and(|as_opencl| places(&as_opencl) != places(as_hip))
}

fn segment_size(explicit_end: u32, block_size: u32) -> u32 {
    let base = explicit_end.next_multiple_of(if block_size > 0 { Abi::BASE_ALIGN } else { 1 });
    base.saturating_add(block_size).checked_next_multiple_of(SIZE_GRANULE).unwrap_or(u32::MAX)
}

fn layout(declaration: &Declaration, version: u8, block_size: u32) -> Layout {
    let (abi, base) =
        (Abi::of_version(version), declaration.size.next_multiple_of(Abi::BASE_ALIGN));
    let mut args: Vec<Arg> = declaration.params.iter().map(Param::to_arg).collect();
    for slot in abi.slots().iter().filter(|slot| slot.offset + slot.size <= block_size) {
        let mut fields = [slot.field].into_iter().chain(slot.shared_with);
        let field = fields.find(|field| !matches!(field.field().listed, Presence::Only(_)));
        args.extend(field.map(|it| Arg::new(base + slot.offset, slot.size, ValueKind::Hidden(it))));
    }
    let least_align = if block_size > 0 { Abi::BASE_ALIGN } else { SIZE_GRANULE };
    Layout {
        version: Some(version),
        declared_size: Some(segment_size(declaration.size, block_size)),
        align: Some(declaration.align.max(least_align)),
        args,
        // Compilers preload only when asked to.
        preload: Some(Preload::NONE),
        ..Layout::default()
    }
}

fn reordering(function: &Declaration, block_size: u32) -> Option<Reordering> {
    let fields: Vec<_> = function.params.iter().map(|param| (param.size, param.align)).collect();
    let mut better = check::reordering(&fields)?;
    better.saved = segment_size(function.size, block_size) - segment_size(better.end, block_size);
    Some(better).filter(|better| better.saved > 0)
}
