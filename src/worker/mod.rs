//! Long work, off the main thread. Each file has a worker of its own, and so has a comparison, so
//! one that fails or is stopped takes nothing else with it.

mod batcher;
mod comparer;
mod crew;
mod errand;
mod examiner;
mod file_source;
mod files;
mod handle;
mod launches;
mod lister;
mod post;
pub mod protocol;
mod read_ahead;
mod serve;
mod unclaimed;
mod unit_reader;
mod vocabulary;
mod warm_up;

#[cfg(test)]
pub use batcher::Batcher;
pub use handle::Handle;
pub use serve::serve;
pub use vocabulary::Vocabulary;
