//! One `--arg`.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use kernarg_core::arguments::{Slot, hex_bytes, scalar_bytes};
use kernarg_core::launch::Value;
use kernarg_core::text::integer::unsigned;
use kernarg_core::ty::Scalar;

use super::array::Array;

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
    /// The arguments and members that point into it, each with the bytes that are its own.
    pub pointers: Vec<(Slot, Range<usize>)>,
}

pub enum Contents {
    File(PathBuf),
    Zeros(usize, Option<Array>),
    /// Allocations that lie end to end, by their places in the memory that a trace keeps.
    Kept(Range<usize>),
}

/// The scalar, and its size, that a word such as `f32` names.
pub fn scalar(word: &str) -> Option<(Scalar, u32)> {
    let (scalar, bits) = match word.split_at_checked(1)? {
        ("u", bits @ ("8" | "16" | "32" | "64")) => (Scalar::Unsigned, bits),
        ("i", bits @ ("8" | "16" | "32" | "64")) => (Scalar::Signed, bits),
        ("f", bits @ ("16" | "32" | "64")) => (Scalar::Float, bits),
        ("b", "f16") => (Scalar::BrainFloat, "16"),
        _ => return None,
    };
    Some((scalar, bits.parse::<u32>().ok()? / 8))
}

/// Splits `NAME=VALUE`. A value may hold `=` too, but only after its colon.
pub fn split_name(text: &str) -> (Option<&str>, &str) {
    match text.split_once('=') {
        Some((name, value)) if !name.contains(':') => (Some(name.trim()), value),
        _ => (None, text),
    }
}

impl Argument {
    /// Clang passes a variable that an OpenMP region `is_captured` by in 8 bytes, whatever its type.
    pub fn parse(text: &str, slot: &Slot, is_captured: bool) -> Result<Self, String> {
        let (kind, rest) = text.trim_start().split_once(':').unwrap_or((text, ""));
        let kind = kind.trim().to_ascii_lowercase();
        let bytes = |bytes| Self::Value(Value::Bytes(bytes));
        if let Some((scalar, size)) = scalar(&kind) {
            let mut own = scalar_bytes(rest, scalar, size)?;
            if is_captured {
                let is_negative = scalar == Scalar::Signed && own.last() >= Some(&0x80);
                own.resize(own.len().max(slot.bytes.len()), if is_negative { 0xff } else { 0 });
                return Ok(bytes(own));
            }
            slot.admit(scalar)?;
            return Ok(bytes(if slot.bits.is_some() { slot.number(rest)? } else { own }));
        }
        let address = || match is_captured || slot.admit(Scalar::Unsigned).is_ok() {
            true => Ok(()),
            false => Err("it is a floating-point number, not a pointer".to_owned()),
        };
        let buffer = |parts: Result<_, String>| {
            let (contents, output) = address().and(parts)?;
            Ok(Self::Buffer(Buffer {
                contents,
                output,
                pointers: vec![(slot.clone(), 0..usize::MAX)],
            }))
        };
        match &*kind {
            _ if slot.bits.is_some() => slot.number(text).map(bytes),
            "hex" => {
                let mut own = hex_bytes(rest)?;
                own.resize(own.len().max(if is_captured { slot.bytes.len() } else { 0 }), 0);
                Ok(bytes(own))
            }
            "null" if rest.is_empty() => address().map(|()| Self::Value(Value::Pointer(0))),
            "ptr" => address().and(unsigned(rest)).map(Self::Address),
            "lds" => unsigned(rest).map(|size| Self::Value(Value::Lds(size))),
            "in" => buffer(input(rest).map(|contents| (contents, None))),
            "out" => buffer(zeroed(rest)),
            "inout" => buffer(updated(rest)),
            _ if is_captured || text.contains(':') => {
                Err("a value starts with its type, as in u32:7 or f32:2.5. --help lists the types"
                    .into())
            }
            _ => slot.number(text).map(bytes),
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
    pub fn name(&self) -> &str {
        &self.pointers[0].0.name
    }
}

pub const WRITE_OUT: &str = "write out:BYTES:FILE, or a type and a shape as in out:f32[4,8]:FILE";

fn zeroed(text: &str) -> Result<(Contents, Option<PathBuf>), String> {
    let (size, path) = text.split_once(':').unwrap_or((text, ""));
    let array = size.contains('[').then(|| Array::parse(size)).transpose()?;
    let size = match &array {
        Some(array) => array.size()?,
        None => unsigned(size).map_err(|cause| format!("the size: {cause}; {WRITE_OUT}"))?,
    };
    Ok((Contents::Zeros(size, array), (!path.is_empty()).then(|| path.into())))
}

/// Paths may hold colons, as target ids do, so it splits where the first part names a file.
fn updated(text: &str) -> Result<(Contents, Option<PathBuf>), String> {
    let splits = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
    let splits: Vec<_> = splits.filter(|(from, to)| !from.is_empty() && !to.is_empty()).collect();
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
    Ok((input(from)?, Some(to.into())))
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
