//! OpenMP target regions: what their kernels declare, and how LLVM's runtime launches them.
//!
//! ```
//! use kernarg_core::openmp::{Environment, Gpu, Mode, Request, Rule, geometry};
//!
//! let request = Request { tripcount: 20_000, ..Request::default() };
//! let launch = geometry(Rule::Current, &Environment::new(Mode::Spmd), Gpu::new(60, 64), request)?;
//! assert_eq!((launch.block_count()[0], launch.group()[0]), (157, 128));
//! # Ok::<(), kernarg_core::launch::Error>(())
//! ```

mod arguments;
mod environment;
mod geometry;
mod mapping;
mod read;
mod region;

pub use arguments::{LATEST_VERSION, kernel_arguments};
pub use environment::{DynPtr, Environment, Mode};
pub use geometry::{Gpu, Request, Rule, geometry};
pub use mapping::{MapEntry, MapError, map_type, mapped_ranges};
pub(crate) use read::load;
pub use region::Region;
