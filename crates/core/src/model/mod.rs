//! What a kernel and its segment are, whatever they were read from.

pub mod abi;
pub(crate) mod arg_lists;
pub(crate) mod descriptor;
pub(crate) mod kernel;
mod layout;
pub mod limits;
mod loads;
mod members;
mod object;
pub(crate) mod openmp;
pub(crate) mod parts;
mod problem;
mod projection;
pub(crate) mod repeats;
pub mod target;
pub mod ty;

pub use descriptor::{Descriptor, DescriptorMismatch, Preload};
pub use kernel::{Demands, Kernel, KernelKind};
pub use layout::{Arg, Block, Completeness, Layout};
pub use loads::Loads;
pub use members::{FromDebugInfo, Member};
pub use object::ObjectInfo;
pub use parts::{Gap, GapKind, Part, PartKind, Usage};
pub use problem::{Cause, Foreign, Problem};
pub use ty::Type;

/// The little-endian number of `size` bytes (at most 8) at `offset`. Missing bytes count as 0.
pub(crate) fn le(bytes: &[u8], offset: usize, size: usize) -> u64 {
    let field = bytes.iter().skip(offset).take(size);
    field.enumerate().map(|(index, &byte)| u64::from(byte) << (8 * index)).sum()
}
