//! One `--arg`.

use std::io;
use std::path::{Path, PathBuf};

use kernarg_core::Arg;
use kernarg_core::abi::Role;
use kernarg_core::launch::Value;

use super::number::{self, Float};

pub enum Argument {
    Value(Value),
    /// `ptr:`, which means nothing in the process that `run` starts.
    Address(u64),
    Buffer(Buffer),
}

pub struct Buffer {
    pub contents: Contents,
    /// Where it is saved after the launch.
    pub output: Option<PathBuf>,
}

pub enum Contents {
    File(PathBuf),
    Zeros(usize),
}

impl Argument {
    pub fn parse(text: &str, arg: &Arg) -> Result<Self, String> {
        let (kind, rest) = text.trim_start().split_once(':').unwrap_or((text, ""));
        let bytes = |bytes| Self::Value(Value::Bytes(bytes));
        let float = |float: Float| match arg.kind.role() {
            Role::Pointer => Err("this argument is a pointer, not a number".into()),
            _ => float.bytes(rest).map(bytes),
        };
        let integer = |size, is_signed| number::integer_bytes(rest, size, is_signed).map(bytes);
        match kind.trim().to_ascii_lowercase().as_str() {
            "u8" => integer(1, false),
            "u16" => integer(2, false),
            "u32" => integer(4, false),
            "u64" => integer(8, false),
            "i8" => integer(1, true),
            "i16" => integer(2, true),
            "i32" => integer(4, true),
            "i64" => integer(8, true),
            "f16" => float(Float::Half),
            "bf16" => float(Float::Brain),
            "f32" => float(Float::Single),
            "f64" => float(Float::Double),
            "hex" => number::hex_bytes(rest).map(bytes),
            "null" if rest.is_empty() => Ok(Self::Value(Value::Pointer(0))),
            "ptr" => number::unsigned(rest).map(Self::Address),
            "lds" => number::unsigned(rest).map(|size| Self::Value(Value::Lds(size))),
            "in" => Ok(Self::Buffer(Buffer { contents: input(rest)?, output: None })),
            "out" => Buffer::zeroed(rest).map(Self::Buffer),
            "inout" => Buffer::updated(rest).map(Self::Buffer),
            _ => Err("a value starts with its type, as in u32:7, f32:2.5 or in:FILE. \
                      --help lists the types"
                .into()),
        }
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Value(value) => value.clone(),
            Self::Address(address) => Value::Pointer(*address),
            Self::Buffer(_) => Value::Pointer(0),
        }
    }
}

impl Buffer {
    fn zeroed(text: &str) -> Result<Self, String> {
        let parts = text.split_once(':').filter(|(_, path)| !path.is_empty());
        let (size, path) = parts.ok_or("write out:BYTES:FILE")?;
        let size = number::unsigned(size).map_err(|cause| format!("the size: {cause}"))?;
        Ok(Self { contents: Contents::Zeros(size), output: Some(path.into()) })
    }

    /// Paths may hold colons, as target ids do, so it splits where the first part names a file.
    fn updated(text: &str) -> Result<Self, String> {
        let splits = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
        let splits: Vec<_> =
            splits.filter(|(from, to)| !from.is_empty() && !to.is_empty()).collect();
        let is_file = |path: &str| Path::new(path).metadata().is_ok_and(|found| !found.is_dir());
        let found: Vec<_> = splits.iter().filter(|(from, _)| is_file(from)).collect();
        let (from, to) = match (&found[..], &splits[..]) {
            ([split], _) => **split,
            ([], [split]) => *split,
            ([], []) => return Err("write inout:FILE:OUT".into()),
            ([], _) => return Err("no such file before any of its colons. Check the path".into()),
            ([(first, _), (second, _), ..], _) => {
                return Err(format!("both {first} and {second} could be the input. Rename one"));
            }
        };
        Ok(Self { contents: input(from)?, output: Some(to.into()) })
    }
}

fn input(path: &str) -> Result<Contents, String> {
    match Path::new(path).metadata() {
        _ if path.is_empty() => Err("write in:FILE".into()),
        Ok(found) if found.is_dir() => Err(format!("{path} is a folder. Name a file")),
        Ok(_) => Ok(Contents::File(path.into())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(format!("{path}: no such file. Check the path"))
        }
        Err(error) => Err(format!("cannot open {path}: {error}")),
    }
}
