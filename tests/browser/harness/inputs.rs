//! Committed inputs, and small code objects built to order.

use std::path::PathBuf;

use rmpv::Value;

use super::diagram::Field;
use super::repository;

/// `k(char flag, float *out, short n, struct Params p, int m)` in `padded.co`, as Clang lays it out.
pub const PADDED: [Field; 5] = [
    (0, 1, "by_value"),
    (8, 8, "global_buffer"),
    (16, 2, "by_value"),
    (24, 24, "by_value"),
    (48, 4, "by_value"),
];
pub const PADDED_SIZE: u64 = 52;

pub fn fixture(name: &str) -> PathBuf {
    repository().join("tests/fixtures/built").join(name)
}

pub fn sample(name: &str) -> PathBuf {
    repository().join("assets/samples").join(name)
}

/// Name and `EF_AMDGPU_MACH`.
pub type Processor = (&'static str, u32);
pub const GFX90A: Processor = ("gfx90a", 0x3f);
pub const GFX942: Processor = ("gfx942", 0x4c);

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// A kernel with one by-value argument, which has the kernel's name as its name and type.
pub fn kernel(name: &str, size: u64) -> Value {
    let argument = map([
        (".name", name.into()),
        (".type_name", name.into()),
        (".offset", 0.into()),
        (".size", size.into()),
        (".value_kind", "by_value".into()),
    ]);
    map([
        (".name", name.into()),
        (".symbol", format!("{name}.kd").into()),
        (".kernarg_segment_size", size.into()),
        (".kernarg_segment_align", 4.into()),
        (".args", vec![argument].into()),
    ])
}

/// A v5 code object that holds only its metadata note.
pub fn code_object(processor: Processor, kernels: impl IntoIterator<Item = Value>) -> Vec<u8> {
    let metadata = map([
        ("amdhsa.kernels", Value::Array(kernels.into_iter().collect())),
        ("amdhsa.target", format!("amdgcn-amd-amdhsa--{}", processor.0).into()),
        ("amdhsa.version", Value::Array(vec![1.into(), 2.into()])),
    ]);
    let mut packed = Vec::new();
    rmpv::encode::write_value(&mut packed, &metadata).unwrap();
    with_note(processor, &packed)
}

/// A code object whose note starts a map and then ends.
pub fn damaged_object(processor: Processor) -> Vec<u8> {
    with_note(processor, b"\x83\xaeamdhsa.k")
}

fn with_note(processor: Processor, metadata: &[u8]) -> Vec<u8> {
    let mut note = [7, metadata.len() as u32, 32].map(u32::to_le_bytes).concat();
    note.extend(b"AMDGPU\0\0");
    note.extend(metadata);
    note.resize(note.len().next_multiple_of(4), 0);
    let size = note.len() as u64;
    [
        &b"\x7fELF\x02\x01\x01\x40\x03\0\0\0\0\0\0\0"[..],
        &[3, 224].map(u16::to_le_bytes).concat(), // ET_DYN, EM_AMDGPU
        &1u32.to_le_bytes(),
        &[0, 64, 0].map(u64::to_le_bytes).concat(), // entry, program headers, section headers
        &processor.1.to_le_bytes(),
        &[64, 56, 1, 64, 0, 0].map(u16::to_le_bytes).concat(),
        &[4, 4].map(u32::to_le_bytes).concat(), // PT_NOTE, PF_R
        &[120, 120, 120, size, size, 4].map(u64::to_le_bytes).concat(),
        &note,
    ]
    .concat()
}

pub const FIRST_ENTRY: u64 = 4096;

pub fn bundle(entries: &[(Processor, Vec<u8>)]) -> Vec<u8> {
    let (mut table, mut body) = (Vec::new(), Vec::new());
    for (processor, object) in entries {
        table.push((*processor, FIRST_ENTRY + body.len() as u64, &object[..]));
        body.extend(object);
    }
    [bundle_header(&table), body].concat()
}

/// A bundle with these kernels, by name and size, for each processor.
pub fn library(targets: &[(Processor, &[(&str, u64)])]) -> Vec<u8> {
    let object = |&(gpu, kernels): &(Processor, &[(&str, u64)])| {
        (gpu, code_object(gpu, kernels.iter().map(|&(name, size)| kernel(name, size))))
    };
    bundle(&Vec::from_iter(targets.iter().map(object)))
}

/// For code objects at these offsets.
pub fn bundle_header(entries: &[(Processor, u64, &[u8])]) -> Vec<u8> {
    let mut header = b"__CLANG_OFFLOAD_BUNDLE__".to_vec();
    header.extend((entries.len() as u64).to_le_bytes());
    for (processor, offset, object) in entries {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{}", processor.0);
        header
            .extend([*offset, object.len() as u64, id.len() as u64].map(u64::to_le_bytes).concat());
        header.extend(id.bytes());
    }
    header.resize(FIRST_ENTRY as usize, 0);
    header
}
