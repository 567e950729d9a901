//! Finds code objects in whatever holds them, by content alone.
//!
//! [`Units`] walks a file and yields independent pieces of work. [`Unit::open`] does the costly
//! part of one, and may run on any thread.

mod budget;
mod bundle;
mod compressed;
mod host;
mod kpack;
mod member;
mod offload;
mod region;
mod scan;
mod search;
mod task;
mod unit;
mod zip;

pub use compressed::{Ruzstd, Zstd};
pub use scan::Units;
pub use unit::{Found, Opened, Unit};

use alloc::string::String;

/// A payload that a container points at, by its offset from the container's start.
struct Entry {
    offset: u64,
    size: u64,
    /// A bundle's entry id, or an offload binary's triple.
    id: String,
}
