//! Finds code objects in whatever holds them, by content alone.
//!
//! A [`Scanner`] walks a file and yields independent pieces of work. [`Unit::open`] does the costly
//! part of one, and may run on any thread.

mod aks2;
mod archive;
mod blocks;
mod budget;
mod bundle;
mod compressed;
mod file_names;
mod guess;
mod host;
mod kpack;
mod member;
mod offload;
mod packed;
mod region;
mod rpm;
mod scan;
mod search;
mod stream;
mod task;
mod unit;
mod zip;

pub(crate) use budget::Expansion;
pub(crate) use bundle::MAGIC as BUNDLE_MAGIC;
pub(crate) use compressed::MAGIC as COMPRESSED_MAGIC;
pub use compressed::{ExpandError, Ruzstd, Zstd};
pub(crate) use offload::MAGIC as OFFLOAD_MAGIC;
pub(crate) use scan::Scanner;
pub(crate) use unit::{Found, Opened, Unit};

use alloc::string::String;

/// A payload that a container points at, by its offset from the container's start.
struct BundleEntry {
    offset: u64,
    size: u64,
    /// A bundle's entry id, or an offload binary's triple.
    id: String,
}
