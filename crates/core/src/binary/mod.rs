//! From the bytes of a file to code objects and their kernels.

pub(crate) mod assembly;
mod code_object;
pub(crate) mod codec;
pub(crate) mod container;
pub(crate) mod elf;
mod host_debug_info;
pub(crate) mod landmarks;
mod loads;
pub(crate) mod metadata;
mod openmp;
pub(crate) mod pasted;
pub(crate) mod source;
mod text_file;

pub(crate) use code_object::{CodeObject, Listing};
pub use container::{ExpandError, Ruzstd, Zstd};
pub(crate) use host_debug_info::host_structs;
pub use source::{ChunkTest, Guess, Source};
