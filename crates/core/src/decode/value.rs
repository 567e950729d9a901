//! Bytes as the value that their type gives them.

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

use crate::Arg;
use crate::abi::{Role, ValueKind};

/// How many lanes, members or dwords a value spells out.
const MOST_ITEMS: usize = 16;

#[derive(Clone, Copy)]
enum Scalar {
    Unsigned,
    Signed,
    Bool,
    Float,
    Brain,
    Pointer,
}

/// Names by their reading and size, as C++, OpenCL, Rust and LLVM IR spell them.
const SCALARS: &[(Scalar, usize, &str)] = &[
    (Scalar::Bool, 1, "bool,_Bool,i1"),
    (Scalar::Signed, 1, "char,signed char,int8_t,i8"),
    (Scalar::Signed, 2, "short,int16_t,i16"),
    (Scalar::Signed, 4, "int,int32_t,i32"),
    (Scalar::Signed, 8, "long,long long,int64_t,ssize_t,ptrdiff_t,intptr_t,i64,isize"),
    (Scalar::Signed, 16, "__int128,__int128_t,i128"),
    (Scalar::Unsigned, 1, "unsigned char,uchar,uint8_t,u8"),
    (Scalar::Unsigned, 2, "unsigned short,ushort,uint16_t,u16"),
    (Scalar::Unsigned, 4, "unsigned int,unsigned,uint,uint32_t,u32"),
    (Scalar::Unsigned, 8, "unsigned long,unsigned long long,ulong,uint64_t,size_t,u64,usize"),
    (Scalar::Unsigned, 16, "unsigned __int128,__uint128_t,u128"),
    (Scalar::Float, 2, "half,_Float16,__fp16,__half,f16,fp16,c10::Half"),
    (Scalar::Float, 4, "float,f32,fp32"),
    (Scalar::Float, 8, "double,f64,fp64"),
    (Scalar::Brain, 2, "__bf16,bf16,bfloat,bfloat16_t,hip_bfloat16,__hip_bfloat16,c10::BFloat16"),
];

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// The little-endian number in the first 16 bytes.
pub fn unsigned(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte))
}

pub fn of_arg(arg: &Arg, bytes: &[u8], members: &[Option<String>]) -> String {
    match arg.kind.role() {
        _ if !members.is_empty() => {
            let pairs = arg.members.iter().zip(members.iter().flatten());
            braced(pairs.map(|(member, value)| format!("{} = {value}", member.name)))
        }
        Role::Value => of_type(arg.type_name.as_deref().unwrap_or_default(), bytes),
        _ if !(1..=8).contains(&bytes.len()) => raw(bytes),
        _ if arg.kind == ValueKind::DynamicSharedPointer => format!("LDS +{}", unsigned(bytes)),
        Role::Geometry | Role::Offsets => Scalar::Unsigned.spell(bytes),
        _ => Scalar::Pointer.spell(bytes),
    }
}

pub fn of_type(name: &str, bytes: &[u8]) -> String {
    let words = name.split(' ').filter(|word| !matches!(*word, "const" | "volatile" | "restrict"));
    let name = words.collect::<Vec<_>>().join(" ");
    let is_bit_field = name.rsplit_once(':').is_some_and(|(_, bits)| bits.parse::<u16>().is_ok());
    if is_bit_field || bytes.is_empty() {
        return raw(bytes);
    }
    let whole = scalar(&name).filter(|&(_, size)| size == bytes.len());
    let lanes = || lanes(&name).filter(|&(_, size, _)| bytes.len().is_multiple_of(size));
    match (whole, lanes()) {
        (Some((scalar, _)), _) => scalar.spell(bytes),
        (_, Some((scalar, size, most))) => {
            braced(bytes.chunks(size).take(most).map(|lane| scalar.spell(lane)))
        }
        _ => untyped(bytes),
    }
}

fn scalar(name: &str) -> Option<(Scalar, usize)> {
    let name = name.trim().trim_start_matches("std::");
    let is_pointer = name.trim_end_matches("__restrict").trim_end().ends_with(['*', '&'])
        || (name.contains("(*)") && name.ends_with(')'));
    let row = SCALARS.iter().find(|(.., names)| names.split(',').any(|known| known == name));
    row.map(|&(scalar, size, _)| (scalar, size)).or(is_pointer.then_some((Scalar::Pointer, 8)))
}

/// The element of a vector or an array, and the most that count: a `float3` may have room for 4.
fn lanes(name: &str) -> Option<(Scalar, usize, usize)> {
    let (element, count) = if let Some(inner) = name.strip_prefix("HIP_vector_type<") {
        (inner.split(',').next()?, "")
    } else if let Some((element, _)) = name.split_once(" __vector(") {
        (element, "")
    } else if let Some((element, _)) = name.split_once('[').filter(|_| name.ends_with(']')) {
        (element.trim_end_matches(" vector"), "")
    } else {
        let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((element, &name[element.len()..]))
            .filter(|(_, count)| matches!(*count, "1" | "2" | "3" | "4" | "8" | "16"))?
    };
    let (scalar, size) = scalar(element)?;
    Some((scalar, size, count.parse().unwrap_or(usize::MAX)))
}

/// Each reading that differs: `3223322624 or -1071644672 or f32 -2.5`.
fn untyped(bytes: &[u8]) -> String {
    let size = bytes.len();
    if !matches!(size, 1 | 2 | 4 | 8) {
        return raw(bytes);
    }
    let mut readings = Vec::from([Scalar::Unsigned.spell(bytes), Scalar::Signed.spell(bytes)]);
    readings.dedup();
    if size > 1 && unsigned(bytes) != 0 {
        readings.extend((unsigned(bytes) >> 32 != 0).then(|| Scalar::Pointer.spell(bytes)));
        readings.push(format!("f{} {}", 8 * size, Scalar::Float.spell(bytes)));
        readings.extend((size == 2).then(|| format!("bf16 {}", Scalar::Brain.spell(bytes))));
    }
    readings.join(super::BETWEEN_READINGS)
}

fn raw(bytes: &[u8]) -> String {
    match bytes {
        [] => "{}".into(),
        _ => format!("bytes {}", listed(bytes.chunks(4).map(hex), " ")),
    }
}

fn braced(items: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", listed(items, ", "))
}

fn listed(items: impl Iterator<Item = String>, joint: &str) -> String {
    let mut items: Vec<_> = items.take(MOST_ITEMS + 1).collect();
    if let Some(rest) = items.get_mut(MOST_ITEMS) {
        *rest = "…".into();
    }
    items.join(joint)
}

impl Scalar {
    /// `bytes` has a size that the type comes in.
    fn spell(self, bytes: &[u8]) -> String {
        let (bits, unused) = (unsigned(bytes), 128 - 8 * bytes.len());
        match (self, bytes.len()) {
            (Self::Bool, _) if bits < 2 => (bits == 1).to_string(),
            (Self::Unsigned | Self::Bool, _) => bits.to_string(),
            (Self::Signed, _) => ((bits << unused) as i128 >> unused).to_string(),
            (Self::Pointer, _) => format!("{:#x}", bits as u64),
            (Self::Brain, _) => format!("{:?}", half::bf16::from_bits(bits as u16).to_f32()),
            (Self::Float, 2) => format!("{:?}", half::f16::from_bits(bits as u16).to_f32()),
            (Self::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            (Self::Float, _) => format!("{:?}", f64::from_bits(bits as u64)),
        }
    }
}
