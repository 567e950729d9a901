//! Declarations as people paste them, in C, HIP, OpenCL, Rust, Python or LLVM IR, and their layout.
//!
//! ```
//! use kernarg_core::signature::{Lang, Side, parse};
//!
//! let source = parse("__global__ void k(char flag, float3 *out)", Lang::Hip).unwrap();
//! let function = source.function(None, Side::Device).unwrap().unwrap();
//! assert_eq!((function.params[1].offset, function.size), (8, 16));
//! ```

mod builtin;
mod c;
mod constant;
mod declared;
mod error;
mod ir;
mod lexer;
mod number;
mod parser;
mod preprocess;
mod python;
mod record;
mod rust;
mod sources;
mod types;

use alloc::sync::Arc;
use alloc::{string::String, vec::Vec};

use crate::model::abi::ValueKind;
use crate::model::{Arg, Member, Type};
pub(crate) use declared::{Content, Declared, Found, Launch, Role, Route};
pub use error::Error;
pub(crate) use parser::read;
pub use sources::Headers;

/// Whose vector types and empty structs a C declaration means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lang {
    /// HIP, and host C or C++.
    #[default]
    Hip,
    /// OpenCL C.
    OpenCl,
}

/// How source code is built, and what is wanted of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whose vector types C means.
    pub lang: Lang,
    /// Each `NAME` or `NAME=VALUE`, as a compiler's `-D` takes them.
    pub defines: Vec<String>,
    /// The struct, `kernelParams` array or function to take, where the code has several.
    pub host_type: Option<String>,
}

impl From<Lang> for Options {
    fn from(lang: Lang) -> Self {
        Self { lang, ..Self::default() }
    }
}

/// Whose compiler lays the types out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// As the GPU's compiler lays it out.
    Device,
    /// x86-64, System V.
    Host,
}

/// A function's parameters or a struct's members, each at its offset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The function's or the struct's.
    pub name: String,
    /// In the order of their declarations.
    pub params: Vec<Param>,
    /// Where a function's last parameter ends, or a struct's `sizeof`.
    pub size: u32,
    /// The largest alignment among them.
    pub align: u32,
    /// The size that an IR function's attributes give its implicit block.
    pub implicit_size: Option<u32>,
}

/// A parameter of a function, or a member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Param {
    /// `None` if the declaration gives none.
    pub name: Option<String>,
    /// As it was written.
    pub type_name: String,
    /// From the start of the first.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
    /// The alignment that placed it, so 1 in a packed struct.
    pub align: u32,
    /// What the metadata would call it.
    pub kind: ValueKind,
    /// Of what a pointer points to.
    pub address_space: Option<&'static str>,
    /// What a struct holds, with nested structs flattened. Offsets count from this one's start.
    pub members: Vec<Member>,
    /// What its bytes mean.
    pub of_type: Arc<Type>,
}

impl Param {
    pub(crate) fn to_arg(&self) -> Arg {
        let mut arg = Arg {
            name: self.name.clone(),
            type_name: Some(self.type_name.clone()),
            address_space: self.address_space.map(Into::into),
            members: self.members.clone(),
            ..Arg::new(self.offset, self.size, self.kind.clone())
        };
        arg.set_type(self.of_type.clone());
        arg
    }
}

/// What a text declares, for each [`Side`].
pub struct Source {
    device: Declared,
    host: Declared,
}

/// Reads `text`, telling C, Rust, Python and IR apart by their keywords.
///
/// An unknown type is an error only when a declaration that needs its size is asked for.
pub fn parse(text: &str, lang: Lang) -> Result<Source, Error> {
    let read = |side| {
        let declared = read("", text, &lang.into(), &(), side)?;
        // What could not be read may be the very function that is meant.
        declared
            .skipped
            .clone()
            .map_or(Ok(()), |error| Err(declared.explain(error)))
            .map(|()| declared)
    };
    Ok(Source { device: read(Side::Device)?, host: read(Side::Host)? })
}

impl Source {
    /// The function named `wanted`, else the last kernel, else the last function.
    pub fn function(&self, wanted: Option<&str>, side: Side) -> Result<Option<Declaration>, Error> {
        let declared = self.side(side);
        let named = declared.found.iter().rfind(|it| it.is_function() && Some(&*it.name) == wanted);
        self.lay_out(named.or_else(|| declared.kernels().last()), side)
    }

    /// The names of the functions marked as kernels or, if none is, of all functions.
    pub fn kernel_names(&self) -> Vec<&str> {
        self.device.kernels().map(|function| function.name.as_str()).collect()
    }

    /// The struct whose definition ends last.
    pub fn last_struct(&self, side: Side) -> Result<Option<Declaration>, Error> {
        self.lay_out(
            self.side(side).found.iter().rfind(|it| matches!(it.role, Role::Struct { .. })),
            side,
        )
    }

    fn lay_out(&self, found: Option<&Found>, side: Side) -> Result<Option<Declaration>, Error> {
        const UNDECIDED: &str = "this condition depends on how the file is built. Keep only the branch that applies, or #define its macro above";
        let declared = self.side(side);
        match found.and_then(|found| found.assumed.first()) {
            Some(&number) => Err(Error::new(
                UNDECIDED,
                declared.assumptions[usize::from(number) - 1].span.clone(),
            )),
            None => found.map(|found| declared.lay_out(found, side)).transpose(),
        }
    }

    fn side(&self, side: Side) -> &Declared {
        match side {
            Side::Device => &self.device,
            Side::Host => &self.host,
        }
    }
}
