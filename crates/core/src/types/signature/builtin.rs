//! The types that need no definition: those of C's, HIP's and OpenCL's headers, and Rust's.

use super::Lang;
use super::types::{CONSTANT, GLOBAL, Target, Type};
use crate::model::abi::ValueKind;

/// Names by size, each aligned to it.
type Sizes = [(u32, &'static str)];

const C: &Sizes = &[
    (1, "bool _Bool uchar int8_t uint8_t char8_t byte __hip_fp8_storage_t u_int8_t __u8 __s8"),
    (2, "ushort int16_t uint16_t char16_t _Float16 __fp16 __bf16 __half_raw u_int16_t __u16 __s16"),
    (4, "uint int32_t uint32_t char32_t wchar_t u_int32_t __u32 __s32"),
    (
        8,
        "ulong int64_t uint64_t size_t ssize_t ptrdiff_t intptr_t uintptr_t intmax_t uintmax_t u_int64_t __u64 __s64",
    ),
    (8, "hsa_signal_t hsa_agent_t"),
    (16, "__int128_t __uint128_t"),
];

const HIP_CLASSES: &Sizes = &[
    (1, "__hip_fp8_e4m3 __hip_fp8_e5m2 __hip_fp8_e4m3_fnuz __hip_fp8_e5m2_fnuz"),
    (2, "__half hip_bfloat16 __hip_bfloat16"),
    (4, "__half2 __hip_bfloat162"),
    (8, "hipComplex hipFloatComplex"),
    (16, "hipDoubleComplex"),
];

const LANES: &Sizes = &[
    (1, "char uchar"),
    (2, "short ushort half"),
    (4, "int uint float"),
    (8, "long ulong longlong ulonglong double"),
];

const RUST: &Sizes = &[
    (1, "u8 i8 bool c_char c_schar c_uchar"),
    (2, "u16 i16 f16 bf16 c_short c_ushort"),
    (4, "u32 i32 f32 char c_int c_uint c_float"),
    (8, "u64 i64 f64 usize isize c_long c_ulong c_longlong c_ulonglong c_double"),
    (16, "u128 i128"),
];

fn size_in(table: &Sizes, name: &str) -> Option<u32> {
    table.iter().find(|(_, names)| names.split(' ').any(|it| it == name)).map(|(size, _)| *size)
}

pub fn rust(name: &str, target: Target) -> Option<Type> {
    let name_in_c = if name == "char" { "char32_t" } else { name };
    size_in(RUST, name).map(|size| Type::integer(size, target).called(name_in_c))
}

pub fn c(name: &str, target: Target) -> Option<Type> {
    let handle = |kind, space| Some(Type { kind, ..Type::pointer(space) });
    match name {
        "dim3" => Some(class(12, 4).called("uint3")),
        "hipDeviceptr_t" | "CUdeviceptr" | "hipStream_t" | "hipEvent_t" | "hipTextureObject_t"
        | "hipSurfaceObject_t" | "cl_mem" => Some(Type::pointer(GLOBAL)),
        "sampler_t" | "cl_sampler" => handle(ValueKind::Sampler, CONSTANT),
        "queue_t" => handle(ValueKind::Queue, GLOBAL),
        "image1d_t"
        | "image1d_array_t"
        | "image1d_buffer_t"
        | "image2d_t"
        | "image2d_array_t"
        | "image2d_depth_t"
        | "image2d_array_depth_t"
        | "image3d_t" => handle(ValueKind::Image, CONSTANT),
        _ => (size_in(C, name).map(|size| Type::integer(size, target)))
            .or_else(|| size_in(HIP_CLASSES, name).map(|size| class(size, size)))
            .or_else(|| vector(name, target.lang))
            .or_else(|| vector(name.strip_prefix("cl_")?, Lang::OpenCl))
            .map(|it| it.called(name.trim_start_matches("cl_"))),
    }
}

fn class(size: u32, align: u32) -> Type {
    Type { is_class: true, ..Type::block(size, align) }
}

/// `float4`, or a lone `half`. HIP has structs of 1 to 4 lanes, and only they pack 3 tightly.
fn vector(name: &str, lang: Lang) -> Option<Type> {
    let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let size = size_in(LANES, element)?;
    let lanes: u32 = match &name[element.len()..] {
        "" if !element.ends_with("longlong") => 1,
        lanes @ ("1" | "2" | "3" | "4" | "8" | "16") => lanes.parse().ok()?,
        _ => return None,
    };
    let is_hips = lang == Lang::Hip && lanes <= if element == "half" { 2 } else { 4 };
    Some(match lanes {
        3 if is_hips => class(3 * size, size),
        _ if is_hips => class(lanes * size, lanes * size),
        _ => Type::scalar(lanes.next_power_of_two() * size),
    })
}
