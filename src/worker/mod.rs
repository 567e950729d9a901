//! Reading off the main thread. Each file has a worker of its own, so one that fails or is
//! stopped takes no other file with it.

mod batcher;
mod file_source;
mod handle;
mod lister;
mod member;
mod objects;
pub mod protocol;
mod serve;

pub use handle::Handle;
pub use serve::serve;
