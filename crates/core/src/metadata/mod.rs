//! Kernel metadata. YAML (v2 notes, assembly) becomes MessagePack, so one reader serves all.

mod kernels;
pub(crate) mod msgpack;
mod sgprs;
pub(crate) mod yaml;

pub(crate) use kernels::{Header, read_header, read_kernels};
pub(crate) use sgprs::read_sgpr_counts;
