//! Holds host code against a kernel: a signature by its arguments, a bare struct by its bytes.

mod by_argument;
mod by_bytes;
mod difference;
mod item;

use alloc::{format, string::ToString, vec::Vec};

use crate::check::{Code, Finding};
use crate::names::Demangled;
use crate::signature::{self, Declaration, Error, Lang, Param, Side, Source};
use crate::{Kernel, Layout, Preload};

/// How host code and a kernel compare.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Held {
    /// The arguments as the host code lays them out.
    pub host: Kernel,
    /// Whether the host code is a bare struct, not a signature.
    pub is_struct: bool,
    pub findings: Vec<Finding>,
    /// Where the first argument that they disagree on starts, on whichever side is earlier.
    pub first_difference: Option<u32>,
    /// The kernel's layout with the host's names, if they agree and it has none of its own.
    pub labelled: Option<Layout>,
}

/// Host code that declares a function or a struct.
pub struct HostCode {
    source: Source,
    /// The struct, if the text ends by declaring one with no body: C has no other of 0 bytes.
    bodiless: Option<Declaration>,
}

/// [`HostCode::parse`], then [`HostCode::hold`].
pub fn hold(text: &str, kernel: &Kernel, lang: Lang) -> Result<Held, Error> {
    HostCode::parse(text, lang)?.hold(kernel)
}

impl HostCode {
    pub fn parse(text: &str, lang: Lang) -> Result<Self, Error> {
        let code = Self { source: signature::parse(text, lang)?, bodiless: bodiless_struct(text) };
        if code.function_names().is_empty() {
            code.bare_struct()?;
        }
        Ok(code)
    }

    /// The kernels that it declares. A bare struct names none.
    pub fn function_names(&self) -> Vec<&str> {
        self.source.kernel_names()
    }

    /// The declared function that has this kernel's name, scope and template arguments aside.
    pub fn function_for(&self, mangled: &str, demangled: &Demangled) -> Option<&str> {
        let own = demangled.split().1;
        let is_it = |name: &&str| *name == mangled || name.rsplit("::").next() == Some(own);
        self.function_names().into_iter().find(is_it)
    }

    /// Takes the function with the kernel's name, else the last function, else the last struct.
    pub fn hold(&self, kernel: &Kernel) -> Result<Held, Error> {
        let wanted = self.function_for(&kernel.name, &Demangled::new(&kernel.name));
        let function = self.source.function(wanted, Side::Host)?;
        let is_struct = function.is_none();
        let declared = function.map_or_else(|| self.bare_struct(), Ok)?;
        let (host, layout) = (as_kernel(&declared, kernel)?, &kernel.layout);

        let difference = match is_struct {
            true => by_bytes::first_difference(&declared, layout),
            false => by_argument::first_difference(&declared, layout),
        };
        let first_difference = difference.as_ref().map(|difference| difference.bytes.start);
        let is_scratch =
            |first| first >= declared.size && crate::triton::may_be_scratch(kernel, first);
        let difference = match first_difference.is_some_and(is_scratch) {
            true => difference.map(|it| it.adding(TRITON_APPENDS)),
            false => difference,
        };
        let mut findings: Vec<_> = difference.map(|it| it.finding()).into_iter().collect();
        let agrees_to_its_end = first_difference.is_none_or(|first| first >= declared.size);
        if is_struct && agrees_to_its_end && declared.size < layout.size() {
            findings.push(too_small(declared.size, layout));
        }
        let labelled = first_difference.is_none().then(|| labelled(layout, &host.layout)).flatten();
        Ok(Held { host, is_struct, findings, first_difference, labelled })
    }

    fn bare_struct(&self) -> Result<Declaration, Error> {
        const NOTHING: &str = "this declares no function and no struct. Give a signature such as \
            `void k(float *out, int n)`, or a struct that is the whole segment";
        let last = self.source.last_struct(Side::Host)?.or_else(|| self.bodiless.clone());
        last.ok_or_else(|| Error::new(NOTHING, 0..0))
    }
}

const TRITON_APPENDS: &str =
    "If this is a Triton kernel, its compiler appends up to two scratch pointers like this one.";

fn bodiless_struct(text: &str) -> Option<Declaration> {
    let mut words = text.trim_end().strip_suffix(';')?.split_whitespace().rev();
    let name = words.next().filter(|_| words.next() == Some("struct"))?;
    Some(Declaration { name: name.into(), align: 1, ..Declaration::default() })
}

fn as_kernel(declared: &Declaration, kernel: &Kernel) -> Result<Kernel, Error> {
    let layout = Layout {
        version: kernel.layout.version,
        declared_size: Some(declared.size),
        align: Some(declared.align),
        args: declared.params.iter().map(Param::to_arg).collect(),
        preload: Some(Preload::NONE),
        ..Layout::default()
    };
    layout.check_limits().map_err(|cause| Error::new(cause.to_string(), 0..0))?;
    Ok(Kernel::new(declared.name.clone(), layout))
}

fn too_small(size: u32, layout: &Layout) -> Finding {
    let segment = layout.size();
    let rest = match layout.block().filter(|block| block.base + block.size > size) {
        Some(_) => {
            "HIP adds the implicit block itself, but a launcher that hands this struct to HSA \
             leaves the kernel to read its implicit fields from whatever follows. There, allocate"
        }
        None => "The kernel may read past its end, as compilers widen loads. Allocate",
    };
    let title = format!("The host's struct has {size} of the segment's {segment} bytes");
    let message = format!(
        "The struct ends at byte {size} and the segment at {segment}. {rest} all {segment} bytes."
    );
    Finding::new(Code::HostTooSmall, Some(size..segment), title, message)
}

/// Each explicit argument takes what it lacks from the host's argument on the very same bytes.
fn labelled(layout: &Layout, host: &Layout) -> Option<Layout> {
    if layout.explicit_args().any(|arg| arg.name.is_some()) {
        return None;
    }
    let mut labelled = layout.clone();
    for arg in labelled.args.iter_mut().filter(|arg| !arg.kind.is_implicit()) {
        let from = host.args.partition_point(|own| own.offset < arg.offset);
        let Some(own) = host.args.get(from).filter(|own| item::bytes(own) == item::bytes(arg))
        else {
            continue;
        };
        arg.name.clone_from(&own.name);
        if arg.type_name.is_none() {
            arg.type_name.clone_from(&own.type_name);
        }
        if arg.members.is_empty() {
            arg.members.clone_from(&own.members);
        }
    }
    (labelled != *layout).then_some(labelled)
}
