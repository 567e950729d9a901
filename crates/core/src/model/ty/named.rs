//! The type that a name alone stands for, as C++, OpenCL, Rust and the IRs spell it.

use alloc::sync::Arc;

use super::Scalar::{self, *};
use super::{Shape, Type};

/// Without their namespaces, which debug info leaves out.
fn scalar(name: &str) -> Option<(u32, Scalar)> {
    Some(match name {
        "bool" | "_Bool" | "i1" => (1, Bool),
        "char" | "signed char" | "int8_t" | "i8" | "c_char" | "c_schar" => (1, Signed),
        "short" | "int16_t" | "i16" | "c_short" => (2, Signed),
        "int" | "int32_t" | "i32" | "c_int" | "wchar_t" => (4, Signed),
        "long" | "long long" | "longlong" | "int64_t" | "i64" | "isize" | "c_long"
        | "c_longlong" => (8, Signed),
        "ssize_t" | "ptrdiff_t" | "intptr_t" | "intmax_t" => (8, Signed),
        "__int128" | "__int128_t" | "i128" => (16, Signed),
        "unsigned char" | "uchar" | "uint8_t" | "u8" | "c_uchar" | "char8_t" | "byte" => {
            (1, Unsigned)
        }
        "unsigned short" | "ushort" | "uint16_t" | "u16" | "c_ushort" | "char16_t" => (2, Unsigned),
        "unsigned int" | "unsigned" | "uint" | "uint32_t" | "u32" | "c_uint" | "char32_t" => {
            (4, Unsigned)
        }
        "unsigned long" | "unsigned long long" | "ulong" | "ulonglong" | "uint64_t" | "u64" => {
            (8, Unsigned)
        }
        "size_t" | "uintptr_t" | "uintmax_t" | "usize" | "c_ulong" | "c_ulonglong" => (8, Unsigned),
        "unsigned __int128" | "__uint128_t" | "u128" => (16, Unsigned),
        "half" | "_Float16" | "__fp16" | "__half" | "__half_raw" | "f16" | "fp16" | "Half" => {
            (2, Float)
        }
        "float" | "f32" | "fp32" | "c_float" => (4, Float),
        "double" | "f64" | "fp64" | "c_double" => (8, Float),
        "__bf16" | "bf16" | "bfloat" | "bfloat16" | "bfloat16_t" | "BFloat16" => (2, BrainFloat),
        "hip_bfloat16" | "__hip_bfloat16" | "rocblas_bfloat16" => (2, BrainFloat),
        "__hip_fp8_e4m3" | "Float8_e4m3fn" | "f8E4M3FN" => (1, E4m3),
        "__hip_fp8_e4m3_fnuz" | "Float8_e4m3fnuz" | "f8E4M3FNUZ" => (1, E4m3Fnuz),
        "__hip_fp8_e5m2" | "Float8_e5m2" | "f8E5M2" => (1, E5m2),
        "__hip_fp8_e5m2_fnuz" | "Float8_e5m2fnuz" | "f8E5M2FNUZ" => (1, E5m2Fnuz),
        _ => return None,
    })
}

const QUALIFIERS: [&str; 5] = ["const", "volatile", "restrict", "__restrict", "__restrict__"];
/// Further stars and brackets leave a type opaque.
const MOST_LAYERS: usize = 8;

impl Type {
    /// The type called `name`, if that name is known and has `size` bytes. Otherwise opaque.
    pub fn named(name: &str, size: u32) -> Arc<Self> {
        let found = parse(name, MOST_LAYERS);
        match found.shape() {
            _ if found.size == size => found,
            // An address in LDS has 32 bits.
            Shape::Pointer(pointee) if size == 4 => Self::pointer(size, pointee.clone()),
            // So has a Windows host's `long`, on the device too.
            Shape::Scalar(scalar)
                if size == 4 && matches!(unqualified(name), "long" | "unsigned long") =>
            {
                Self::scalar(size, *scalar)
            }
            // Three lanes have room for four in OpenCL, and not in HIP.
            Shape::Array(element, 3)
                if [3, 4].map(|lanes| element.size.checked_mul(lanes)).contains(&Some(size)) =>
            {
                Self::or_opaque(size, found.shape.clone())
            }
            _ => Self::opaque(size),
        }
    }

    /// The scalar that a word such as `f32` or `__half` stands for.
    pub fn of_word(word: &str) -> Option<Arc<Self>> {
        scalar(word).map(|(size, scalar)| Self::scalar(size, scalar))
    }
}

fn unqualified(mut name: &str) -> &str {
    loop {
        name = name.trim();
        let leading = |word: &str| name.strip_prefix(word).filter(|rest| rest.starts_with(' '));
        let trailing =
            |word: &str| name.strip_suffix(word).filter(|rest| rest.ends_with([' ', '*']));
        match QUALIFIERS.into_iter().find_map(|word| leading(word).or_else(|| trailing(word))) {
            Some(rest) => name = rest,
            None => return name,
        }
    }
}

fn parse(name: &str, layers: usize) -> Arc<Type> {
    let name = unqualified(name);
    let Some(layers) = layers.checked_sub(1) else { return Type::opaque(0) };
    if let Some(pointee) = name.strip_suffix(['*', '&']) {
        return Type::pointer(8, (unqualified(pointee) != "void").then(|| parse(pointee, layers)));
    }
    if name.ends_with([')', ']']) && name.contains("(*)") {
        return Type::pointer(8, Some(Type::opaque(0)));
    }
    sequence(name, layers).or_else(|| word(name)).unwrap_or_else(|| Type::opaque(0))
}

/// An array, or a vector as a demangler prints it.
fn sequence(name: &str, layers: usize) -> Option<Arc<Type>> {
    if let Some(arguments) = name.strip_prefix("HIP_vector_type<") {
        let (element, count) = arguments.strip_suffix('>')?.split_once(',')?;
        return array(word(element)?, count.trim().trim_end_matches(['u', 'U']), false);
    }
    if let Some((element, count)) =
        name.strip_suffix(')').and_then(|it| it.split_once(" __vector("))
    {
        return array(word(element)?, count, true);
    }
    let (element, lengths) = name.strip_suffix(']')?.split_once('[')?;
    if let Some(lane) = element.strip_suffix(" vector") {
        return array(word(lane)?, lengths, true);
    }
    let element = Some(parse(element, layers)).filter(|it| !it.is_opaque())?;
    lengths.rsplit("][").try_fold(element, |element, count| array(element, count, false))
}

/// A scalar, or a vector such as `float4`.
fn word(name: &str) -> Option<Arc<Type>> {
    const LONGEST: usize = 64;
    let name =
        Some(name).filter(|it| it.len() <= LONGEST && !it.contains('<'))?.rsplit("::").next()?;
    Type::of_word(name).or_else(|| {
        let (lane, count) =
            name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        matches!(count, "1" | "2" | "3" | "4" | "8" | "16")
            .then(|| array(Type::of_word(lane)?, count, true))?
    })
}

fn array(element: Arc<Type>, count: &str, is_vector: bool) -> Option<Arc<Type>> {
    let count: u32 = count.parse().ok()?;
    let room = if is_vector { count.checked_next_power_of_two()? } else { count };
    Type::new(element.size.checked_mul(room)?, Shape::Array(element, count))
}
