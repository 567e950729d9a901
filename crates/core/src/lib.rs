//! Finds the AMDGPU kernels in a file, and accounts for every byte of their kernarg segments.
//!
//! The crate needs only `alloc` and does no I/O: it reads ranges through a [`Source`].
//!
//! ```
//! use kernarg_core::{Found, Ruzstd, Units};
//!
//! let file = br#"
//! .amdgpu_metadata
//! amdhsa.kernels:
//!   - .name: scale
//!     .kernarg_segment_size: 16
//!     .args:
//!       - {.offset: 0, .size: 1, .value_kind: by_value}
//!       - {.offset: 8, .size: 8, .value_kind: global_buffer}
//! .end_amdgpu_metadata
//! "#.to_vec();
//!
//! let unit = Units::new(&file).next().unwrap();
//! let opened = unit.open(&file, &mut Ruzstd::default());
//! let Some(Found::Object(object)) = opened.contents(&file).next() else { panic!() };
//! let layout = &object.kernels().kernels[0].layout;
//! let padding = layout.gaps()[0];
//! assert_eq!((padding.offset, padding.size, padding.kind.name()), (1, 7, "padding"));
//! ```
//!
//! The `serde` feature derives `Serialize` and `Deserialize` for the model, to pass it between
//! threads or workers of one build. That encoding is not stable.
#![no_std]

extern crate alloc;

pub mod abi;
mod assembly;
pub mod check;
mod code_object;
pub mod confirm;
mod container;
pub mod decode;
mod descriptor;
pub mod diff;
mod dwarf;
mod elf;
pub mod fault;
pub mod hip_log;
pub mod host;
pub mod hostcall;
mod kernel;
pub mod launch;
mod layout;
pub mod limits;
pub mod link;
pub mod loads;
mod members;
mod metadata;
pub mod names;
pub mod openmp;
mod parts;
pub mod pasted;
pub mod plan;
pub mod printf;
mod problem;
mod projection;
pub mod signature;
mod source;
mod tally;
pub mod target;
pub mod text;
pub mod triton;
pub mod typed;

pub use code_object::{CodeObject, Listing, ObjectInfo};
pub use container::{Found, Opened, Ruzstd, Unit, Units, Zstd};
pub use descriptor::{Descriptor, Preload};
pub use kernel::{Demands, Kernel, KernelKind};
pub use layout::{Arg, Block, Layout, Listed};
pub use members::{FromDebugInfo, Member};
pub use parts::{Gap, GapKind, Part, Usage, What};
pub use problem::{Cause, Foreign, Problem};
pub use source::Source;
pub use tally::Tally;
