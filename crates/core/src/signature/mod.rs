//! Declarations as people paste them, in C, HIP, OpenCL, Rust or LLVM IR, and their layout.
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
mod parser;
mod preprocess;
mod record;
mod rust;
mod types;

use alloc::{string::String, vec::Vec};

use crate::abi::ValueKind;
use crate::{Arg, Member};
use declared::Declared;
pub use error::Error;

/// Whose vector types and empty structs a C declaration means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lang {
    #[default]
    Hip,
    OpenCl,
}

/// Whose compiler lays the types out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Device,
    /// x86-64, System V.
    Host,
}

/// A function's parameters or a struct's members, each at its offset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    pub name: String,
    pub params: Vec<Param>,
    /// Where a function's last parameter ends, or a struct's `sizeof`.
    pub size: u32,
    pub align: u32,
    /// The size that an IR function's attributes give its implicit block.
    pub implicit_size: Option<u32>,
}

/// A parameter of a function, or a member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Param {
    pub name: Option<String>,
    pub type_name: String,
    pub offset: u32,
    pub size: u32,
    /// The alignment that placed it, so 1 in a packed struct.
    pub align: u32,
    pub kind: ValueKind,
    pub address_space: Option<&'static str>,
    /// What a struct holds, with nested structs flattened. Offsets count from this one's start.
    pub members: Vec<Member>,
}

impl Param {
    pub(crate) fn to_arg(&self) -> Arg {
        Arg {
            name: self.name.clone(),
            type_name: Some(self.type_name.clone()),
            address_space: self.address_space.map(Into::into),
            members: self.members.clone(),
            ..Arg::new(self.offset, self.size, self.kind.clone())
        }
    }
}

/// What a text declares, for each [`Side`].
pub struct Source {
    device: Declared,
    host: Declared,
}

/// Reads `text`, telling C, Rust and IR apart by their keywords.
///
/// An unknown type is an error only when a declaration that needs its size is asked for.
pub fn parse(text: &str, lang: Lang) -> Result<Source, Error> {
    let read = |side| parser::read(text, lang, side);
    Ok(Source { device: read(Side::Device)?, host: read(Side::Host)? })
}

impl Source {
    /// The function named `wanted`, else the last kernel, else the last function.
    pub fn function(&self, wanted: Option<&str>, side: Side) -> Result<Option<Declaration>, Error> {
        self.side(side).function(wanted, side)
    }

    /// The names of the functions marked as kernels or, if none is, of all functions.
    pub fn kernel_names(&self) -> Vec<&str> {
        self.device.kernels().map(|function| function.name.as_str()).collect()
    }

    /// The struct whose definition ends last.
    pub fn last_struct(&self, side: Side) -> Result<Option<Declaration>, Error> {
        self.side(side).last_struct()
    }

    fn side(&self, side: Side) -> &Declared {
        match side {
            Side::Device => &self.device,
            Side::Host => &self.host,
        }
    }
}
