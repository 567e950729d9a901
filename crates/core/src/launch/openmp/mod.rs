//! How LLVM's runtime launches an OpenMP target region.

mod arguments;
mod geometry;
mod mapping;

pub use crate::model::openmp::{DynPtr, Environment, Mode};
pub use crate::types::region::Region;
pub use arguments::{LATEST_VERSION, kernel_arguments};
pub use geometry::{Gpu, Request, Rule, geometry};
pub use mapping::{MapEntry, MapError, map_type, mapped_ranges};
