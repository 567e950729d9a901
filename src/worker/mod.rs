//! Reading off the main thread. Each file has a worker of its own, so one that fails or is
//! stopped takes no other file with it.

mod file_source;
mod handle;
pub mod protocol;
mod reader;

pub use handle::Handle;
pub use reader::serve;
