//! Host code, read from source or from debug info.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use super::choice::Candidates;
use super::{Headers, HostComparison, HostLayout, Options};
use crate::binary::{self, Source};
use crate::model::{Kernel, Layout, Preload, Type};
use crate::types::dwarf;
use crate::types::names::Demangled;
use crate::types::signature::{
    self, Content, Declaration, Declared, Error, Found, Lang, Param, Role, Route, Side,
};

const NOTHING: &str = "this declares no function and no struct. Give a signature such as \
    `void k(float *out, int n)`, or a struct that is the whole segment";
const USE_BINARY: &str =
    ". Or give the compiler's own layout: build with -g, and use --host @OBJECT --host-type NAME";

/// What host code declares and sends.
pub struct HostCode {
    declared: Declared,
    candidates: Candidates,
    /// Whether it is a file of C, C++ or Rust, which a compiler could measure instead.
    can_be_built: bool,
}

/// Whether a file that starts with `head` is for [`HostCode::of_binary`].
pub fn is_binary(head: &[u8]) -> bool {
    head.starts_with(b"\x7fELF") || head.starts_with(b"!<arch>\n")
}

impl HostCode {
    /// Text that stands alone. `lang` says whose vector types C means.
    pub fn parse(text: &str, lang: Lang) -> Result<Self, Error> {
        Self::of_source("", text, &lang.into(), &())
    }

    /// C, C++, HIP, Rust or Python. `path` is empty for text that comes from no file.
    pub fn of_source(
        path: &str,
        text: &str,
        options: &Options,
        headers: &dyn Headers,
    ) -> Result<Self, Error> {
        let mut declared = signature::read(path, text, options, headers, Side::Host)?;
        if declared.found.is_empty() {
            declared.found.extend(bodiless_struct(text));
        }
        if declared.found.is_empty() && declared.untraced.is_none() {
            return Err(declared.explain(
                declared
                    .skipped
                    .clone()
                    .unwrap_or_else(|| Error::new(NOTHING, 0..0).of_undefined_name()),
            ));
        }
        Self::new(declared, options, !path.is_empty() && !path.ends_with(".py"))
    }

    /// The structs in the DWARF of an object, a library or a program.
    pub fn of_binary(file: &dyn Source, options: &Options) -> Result<Self, Error> {
        let structs = binary::host_structs(file, options.host_type.as_deref())
            .map_err(|cause| Error::new(cause, 0..0))?;
        // As in a whole launcher, a lone struct need not be the one.
        Self::new(
            Declared {
                found: structs.into_iter().map(measured).collect(),
                has_statements: true,
                ..Declared::default()
            },
            options,
            false,
        )
    }

    /// A struct that a running program has laid out, such as one of Python's `ctypes`.
    pub fn of_record(name: &str, record: &Type) -> Result<Self, Error> {
        let found = [measured(dwarf::declaration(name.into(), record))].into();
        Self::new(Declared { found, ..Declared::default() }, &Lang::Hip.into(), false)
    }

    /// Says whether it launches with HIP, which adds the implicit block itself. A launch that its
    /// own text shows still counts.
    pub fn set_uses_hip(&mut self, uses_hip: bool) {
        self.declared.uses_hip = uses_hip;
    }

    fn new(declared: Declared, options: &Options, can_be_built: bool) -> Result<Self, Error> {
        Ok(Self {
            candidates: Candidates::new(&declared, options.host_type.as_deref())?,
            declared,
            can_be_built,
        })
    }

    /// What [`Options::host_type`] could name, the likeliest first.
    pub fn choices(&self) -> Vec<String> {
        self.candidates.names(&self.declared)
    }

    /// The functions of the file itself that are marked as kernels or, if none is and it sends
    /// nothing, those that may be.
    pub fn function_names(&self) -> Vec<&str> {
        let is_own = |it: &&Found| {
            !self.declared.sources.is_in_header(it.span.start)
                && it.role != Role::Kernel { is_template: true }
                && it.name != "main"
        };
        let is_relevant =
            !self.candidates.is_chosen() && (self.marks_kernels() || !self.candidates.sends());
        self.declared
            .kernels()
            .filter(is_own)
            .filter(|_| is_relevant)
            .map(|it| it.name.as_str())
            .collect()
    }

    /// Whether it marks its kernels as such, so that they surely are no helpers.
    pub fn marks_kernels(&self) -> bool {
        self.declared.found.iter().any(Found::is_kernel)
    }

    /// The name under which it declares or launches this kernel, scope and template arguments aside.
    pub fn name_for(&self, mangled: &str, demangled: &Demangled) -> Option<&str> {
        [mangled, demangled.split().1].into_iter().find_map(|name| self.candidates.mention(name))
    }

    /// What it sends to `kernel`, and where and why that was taken. If several things may be, the
    /// error offers them.
    pub fn layout_for(&self, kernel: &Kernel) -> Result<(HostLayout, String), Error> {
        let choice = self.candidates.choose(&self.declared, kernel)?;
        let found = &self.declared.found[choice.place];
        let declaration = self.declared.lay_out(found, Side::Host).map_err(|mut error| {
            error.message += if self.can_be_built && found.is_struct() { USE_BINARY } else { "" };
            error
        })?;
        let layout = Layout {
            version: kernel.layout.version,
            declared_size: Some(declaration.size),
            align: Some(declaration.align),
            args: declaration.params.iter().map(Param::to_arg).collect(),
            preload: Some(Preload::NONE),
            ..Layout::default()
        };
        layout.check_limits().map_err(|cause| Error::new(cause.to_string(), 0..0))?;
        let goes_to_hip = match &found.role {
            Role::Sent(launch) if launch.route > Route::Wrapper => {
                launch.route != Route::KernargCopy
            }
            _ => self.declared.uses_hip,
        };
        let name = if declaration.name.is_empty() { "struct".into() } else { declaration.name };
        let mut taken = choice.account(&self.declared);
        let macros = self.declared.macros(found.assumed.clone());
        if !macros.is_empty() {
            taken += &format!(
                " Its layout depends on how the file is built: {macros} taken as undefined. Give the build's -D options."
            );
        }
        Ok((
            HostLayout {
                sent: Kernel::new(name, layout),
                is_struct: found.is_struct(),
                goes_to_hip,
            },
            taken,
        ))
    }

    /// [`layout_for`](Self::layout_for), then [`HostLayout::compare`].
    pub fn compare(&self, kernel: &Kernel) -> Result<HostComparison, Error> {
        let (layout, taken) = self.layout_for(kernel)?;
        Ok(HostComparison { taken, ..layout.compare(kernel) })
    }
}

fn measured(it: Declaration) -> Found {
    Found::new(it.name.clone(), 0..0, Role::Struct { is_part: false }, Content::Measured(it))
}

/// The struct, if the text ends by declaring one with no body: C has no other of 0 bytes.
fn bodiless_struct(text: &str) -> Option<Found> {
    let mut words = text.trim_end().strip_suffix(';')?.split_whitespace().rev();
    let name = words.next().filter(|_| words.next() == Some("struct"))?;
    let empty = Declaration { name: name.into(), align: 1, ..Declaration::default() };
    Some(Found::new(
        name.into(),
        text.trim_end().len()..text.trim_end().len(),
        Role::Struct { is_part: false },
        Content::Measured(empty),
    ))
}
