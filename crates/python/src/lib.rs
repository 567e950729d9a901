//! `kernarg._native`, which `python/kernarg` wraps. Results cross over as the command's JSON, so
//! Python's names are the JSON's.

mod comparison;
mod errors;
mod host;
mod kernel;
mod launch;
mod library;
mod reader;
mod report;
mod values;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::{self, Write};
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        comparison::Comparison, host::Host, kernel::Kernel, launch::Request, library::Library,
        reader::Reader, report::Report,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The command, with its exit code.
    #[pyfunction]
    fn main(py: Python, words: Vec<OsString>, site: PathBuf) -> u8 {
        let code = py.detach(|| kernarg::main(words, Some(site)));
        // Python's exit knows nothing of Rust's buffer.
        let _ = io::stdout().flush();
        code
    }
}
