//! Finds the AMDGPU kernels in a file, and accounts for every byte of their kernarg segments.
//!
//! Open an [`Input`], then check it or read its kernels:
//!
//! ```
//! use kernarg_core::input::Typed;
//! use kernarg_core::{Input, Selection};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/example.co");
//! let file = std::fs::read(path)?;
//! let input = Input::open(&file)?;
//!
//! let report = input.check(&Selection::default())?;
//! for located in &report.findings {
//!     println!("{}: {}", located.finding.code.name(), located.finding.title);
//! }
//! assert_eq!(report.counts.of(kernarg_core::check::Severity::Error), 0);
//!
//! let (found, _coverage) = input.one::<Typed>(&Selection::kernel("rms_norm"))?;
//! assert!(found.kernel.layout.gaps().iter().any(|gap| gap.kind.name() == "padding"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crate needs only `alloc` and does no I/O: it reads ranges through a [`Source`].
//! `kernarg-native` opens paths and folders, and reads them on every core.
//!
//! The `serde` feature derives `Serialize` and `Deserialize` for the model, to pass it between
//! threads or workers of one build. That encoding is not stable.
#![no_std]
#![deny(missing_docs)]

extern crate alloc;

// Each imports only those above it.
mod model;

pub mod text;

mod types;

mod binary;

pub mod launch;

mod analysis;

mod formats;

pub mod input;

pub use analysis::{arguments, check, decode, diff, dispatch, hip_log, host, plan};
pub use binary::{ChunkTest, ExpandError, Guess, Ruzstd, Source, Zstd};
pub use formats::{LayoutFile, Patch, SavedObject, json, link, trace};
pub use input::{Input, Selection};
pub use model::{
    Arg, Block, Cause, Completeness, Demands, Descriptor, DescriptorMismatch, Foreign,
    FromDebugInfo, Gap, GapKind, Kernel, KernelKind, Layout, Loads, Member, ObjectInfo, Part,
    PartKind, Preload, Problem, Type, Usage, abi, limits, target, ty,
};
pub use types::{names, signature, triton};

/// Metadata with every key, as [`RawMetadata`](input::RawMetadata) holds it.
pub mod metadata {
    pub use crate::binary::metadata::tree::{Excerpt, Node};
}

/// OpenMP target regions: what their kernels declare, and how LLVM's runtime launches them.
///
/// ```
/// use kernarg_core::openmp::{Environment, Gpu, Mode, Request, Rule, geometry};
///
/// let request = Request { tripcount: 20_000, ..Request::default() };
/// let launch = geometry(Rule::Current, &Environment::new(Mode::Spmd), Gpu::new(60, 64), request)?;
/// assert_eq!((launch.block_count()[0], launch.group()[0]), (157, 128));
/// # Ok::<(), kernarg_core::launch::Error>(())
/// ```
pub mod openmp {
    pub use crate::launch::openmp::*;
}
