//! Bytes as the value that their type gives them.

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

use crate::model::abi::{Role, ValueKind};
use crate::model::ty::{Scalar, Shape};
use crate::model::{Arg, Member, Type};

/// How many lanes, members or dwords a value spells out.
const MOST_ITEMS: usize = 16;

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
        Role::Value => {
            arg.of_type().map_or_else(|| untyped(bytes), |of_type| typed(&of_type, bytes))
        }
        _ if !(1..=8).contains(&bytes.len()) => raw(bytes),
        _ if arg.kind == ValueKind::DynamicSharedPointer => format!("LDS +{}", unsigned(bytes)),
        Role::Geometry | Role::Offsets => unsigned(bytes).to_string(),
        _ => address(bytes),
    }
}

pub fn of_member(member: &Member, bytes: &[u8]) -> String {
    let of_type = member.of_type();
    match (member.bits, of_type.shape()) {
        (Some(bits), &Shape::Scalar(scalar)) if bytes.len() <= 16 && bits.count > 0 => {
            integer(scalar, unsigned(bytes) >> bits.first, bits.count.into())
        }
        _ if member.bit_count().is_some() => raw(bytes),
        _ => typed(&of_type, bytes),
    }
}

/// `bytes` are as many as the type has.
fn typed(of_type: &Type, bytes: &[u8]) -> String {
    let part = |offset: u32, size: u32| &bytes[offset as usize..][..size as usize];
    match of_type.shape() {
        _ if bytes.is_empty() || of_type.size() as usize != bytes.len() => raw(bytes),
        Shape::Scalar(scalar) => spell(*scalar, bytes),
        Shape::Pointer(_) if bytes.len() <= 8 => address(bytes),
        // Only one level is spelled out, or nested arrays would multiply.
        Shape::Array(element, count)
            if matches!(element.shape(), Shape::Scalar(_) | Shape::Pointer(_)) =>
        {
            braced(
                (0..*count)
                    .map(|index| typed(element, part(index * element.size(), element.size()))),
            )
        }
        Shape::Array(row, count)
            if let Shape::Array(element, length) = row.shape()
                && element.size() * length == row.size() =>
        {
            typed(
                &Type::or_opaque(
                    of_type.size(),
                    Shape::Array(element.clone(), count.saturating_mul(*length)),
                ),
                bytes,
            )
        }
        _ => untyped(bytes),
    }
}

/// Each reading that differs: `3223322624 or -1071644672 or f32 -2.5`.
fn untyped(bytes: &[u8]) -> String {
    let size = bytes.len();
    if !matches!(size, 1 | 2 | 4 | 8) {
        return raw(bytes);
    }
    let mut readings = Vec::from([spell(Scalar::Integer, bytes)]);
    if size > 1 && unsigned(bytes) != 0 {
        readings.extend((unsigned(bytes) >> 32 != 0).then(|| address(bytes)));
        readings.push(format!("f{} {}", 8 * size, spell(Scalar::Float, bytes)));
        readings.extend((size == 2).then(|| format!("bf16 {}", spell(Scalar::BrainFloat, bytes))));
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

fn address(bytes: &[u8]) -> String {
    format!("{:#x}", unsigned(bytes))
}

/// The lowest `count` of `bits`, from 1 to 128.
fn integer(scalar: Scalar, bits: u128, count: u32) -> String {
    let unused = 128 - count;
    let from_zero = bits << unused >> unused;
    let signed = (bits << unused) as i128 >> unused;
    match scalar {
        Scalar::Bool if from_zero < 2 => (from_zero == 1).to_string(),
        Scalar::Signed => signed.to_string(),
        Scalar::Integer if signed < 0 => format!("{from_zero}{}{signed}", super::BETWEEN_READINGS),
        _ => from_zero.to_string(),
    }
}

/// `bytes` has a size that the scalar comes in.
fn spell(scalar: Scalar, bytes: &[u8]) -> String {
    let bits = unsigned(bytes);
    match (scalar, bytes.len()) {
        (_, size) if scalar.is_integer() => integer(scalar, bits, 8 * size as u32),
        (Scalar::BrainFloat, _) => format!("{:?}", half::bf16::from_bits(bits as u16).to_f32()),
        (Scalar::Float, 2) => format!("{:?}", half::f16::from_bits(bits as u16).to_f32()),
        (Scalar::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
        (Scalar::Float, _) => format!("{:?}", f64::from_bits(bits as u64)),
        _ => format!("{scalar:?} {bits:#04x}"),
    }
}
