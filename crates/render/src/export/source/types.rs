//! A member's type: what the declared type name and size agree on, else bytes.

use kernarg_core::abi::Role;

use crate::describe::Label;

/// Each number is a size in bytes.
#[derive(Clone, Copy)]
pub enum Scalar {
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    Pointer,
}

#[derive(Clone, Copy)]
pub struct Type {
    pub scalar: Scalar,
    /// `Some` for an array.
    pub length: Option<u32>,
}

impl Scalar {
    pub fn size(self) -> u32 {
        match self {
            Self::Unsigned(size) | Self::Signed(size) | Self::Float(size) => size,
            Self::Pointer => 8,
        }
    }

    /// Reads the spellings of C, OpenCL, Rust and LLVM. 16-bit floats are given as their bits.
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" | "uchar" | "unsigned char" | "uint8_t" | "u8" => Self::Unsigned(1),
            "ushort" | "unsigned short" | "uint16_t" | "u16" => Self::Unsigned(2),
            "half" | "__half" | "_Float16" | "f16" | "__bf16" | "bf16" => Self::Unsigned(2),
            "hip_bfloat16" | "__hip_bfloat16" => Self::Unsigned(2),
            "uint" | "unsigned" | "unsigned int" | "uint32_t" | "u32" => Self::Unsigned(4),
            "ulong" | "unsigned long" | "unsigned long long" | "uint64_t" | "u64" => {
                Self::Unsigned(8)
            }
            "size_t" | "uintptr_t" | "usize" => Self::Unsigned(8),
            "char" | "signed char" | "int8_t" | "i8" => Self::Signed(1),
            "short" | "int16_t" | "i16" => Self::Signed(2),
            "int" | "int32_t" | "i32" => Self::Signed(4),
            "long" | "long long" | "int64_t" | "i64" => Self::Signed(8),
            "ptrdiff_t" | "intptr_t" | "isize" => Self::Signed(8),
            "float" | "f32" => Self::Float(4),
            "double" | "f64" => Self::Float(8),
            _ => return None,
        })
    }
}

impl Type {
    pub fn bytes(size: u32) -> Self {
        Self { scalar: Scalar::Unsigned(1), length: Some(size) }
    }

    pub fn of(label: &Label, size: u32) -> Self {
        let name = label.type_name.trim_start_matches("const ").trim_end_matches(" const");
        let single = |scalar| Self { scalar, length: None };
        let named = if label.role == Some(Role::Pointer) || name.ends_with(['*', '&']) {
            // An address in LDS has 32 bits.
            Some(single(if size == 4 { Scalar::Unsigned(4) } else { Scalar::Pointer }))
        } else {
            Scalar::named(name).map(single).or_else(|| Self::vector(name))
        };
        named.filter(|named| named.size() == size).unwrap_or(Self::bytes(size))
    }

    /// OpenCL's `float4`. Three elements take the room of four.
    fn vector(name: &str) -> Option<Self> {
        let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let lanes: u8 = name[element.len()..].parse().ok()?;
        let length = Some(u32::from(lanes).next_power_of_two());
        Some(Self { scalar: Scalar::named(element)?, length })
    }

    fn size(self) -> u32 {
        self.scalar.size() * self.length.unwrap_or(1)
    }
}
