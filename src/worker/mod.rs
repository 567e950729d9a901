//! Long work, off the main thread. Each file has a worker of its own, and so has a comparison, so
//! one that fails or is stopped takes nothing else with it.

mod batcher;
mod comparer;
mod file_source;
mod handle;
mod lister;
mod member;
mod objects;
pub mod protocol;
mod serve;
mod vocabulary;

pub use handle::Handle;
pub use serve::serve;
pub use vocabulary::Vocabulary;
