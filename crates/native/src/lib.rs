//! Opens paths, folders and streams for [`kernarg_core`], and reads them on every core.
//!
//! ```
//! use kernarg_core::Selection;
//! use kernarg_core::check::Severity;
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/example.co");
//! let input = kernarg_native::open(path)?;
//! let report = input.check(&Selection::default())?;
//! assert!(report.counts.kernels > 0);
//! assert_eq!(report.counts.of(Severity::Error), 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(missing_docs)]

mod file;
mod folder;
mod headers;
mod paths;
mod threads;
mod uri;
mod zstd;

use std::io;
use std::path::Path;

use kernarg_core::{Cause, input, link};

pub use file::File;
pub use headers::IncludePath;
pub use paths::Paths;
pub use threads::{Threads, release_buffers};

/// An input that is read by ranges, on every core.
pub type Input = kernarg_core::Input<Paths, Threads>;

/// Opens whatever [`Paths::open`] takes.
pub fn open(path: impl AsRef<Path>) -> Result<Input, Error> {
    Ok(Input::with_engine(Paths::open(path.as_ref())?, Threads::default())?)
}

/// Why an input cannot be opened. The text does not repeat its name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing is at that path.
    #[error("no such file. Check the path")]
    NotFound,
    /// It is a web address with no layout in it.
    #[error("{}", link::Error::NotALink)]
    NotALink,
    /// The system refuses to open it.
    #[error("cannot open it: {0}")]
    Open(io::Error),
    /// A stream failed before its end.
    #[error("cannot read it: {0}")]
    Read(io::Error),
    /// A stream is too long to hold in memory.
    #[error("{0}. Save it to a file, and name that")]
    TooLong(Cause),
    /// A code object URI is unclear, or names bytes that its file lacks.
    #[error("{0}")]
    Uri(String),
    /// It is a link or saved JSON that cannot be read.
    #[error(transparent)]
    Input(#[from] input::Error),
}
