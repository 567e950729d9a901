//! Writes binary formats field by field, including what no real tool would write.

mod containers;
mod elf;

use rmpv::Value;

pub use containers::{
    Member, aks2, bundle, bundle_of, bundle_table, compressed, kpack, rpm, zip, zstd_zeros,
};
pub use elf::{Elf, Section, note, symbol};

/// Little-endian numbers, each with its size in bytes.
pub fn fields(fields: &[(u64, usize)]) -> Vec<u8> {
    fields.iter().flat_map(|&(value, size)| value.to_le_bytes().into_iter().take(size)).collect()
}

pub fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.map(|(key, value)| (key.into(), value)).into())
}

pub fn msgpack(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value).unwrap();
    bytes
}

/// Metadata with `count` kernels named `k`, each of one pointer.
pub fn metadata(count: usize) -> Vec<u8> {
    let pointer =
        map([(".offset", 0.into()), (".size", 8.into()), (".value_kind", "global_buffer".into())]);
    let kernel = map([
        (".name", "k".into()),
        (".symbol", "k.kd".into()),
        (".kernarg_segment_size", 8.into()),
        (".args", vec![pointer].into()),
    ]);
    msgpack(&map([("amdhsa.kernels", vec![kernel; count].into())]))
}
