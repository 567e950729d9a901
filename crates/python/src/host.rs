//! Host code: text, a file, or a type of the running program.

use std::path::PathBuf;

use kernarg::failure::Failure;
use kernarg_core::host::Options;
use kernarg_core::json;
use kernarg_core::signature::Lang;
use kernarg_native::IncludePath;
use pyo3::prelude::*;

use crate::errors::detached;

#[pyclass(frozen, module = "kernarg._native")]
pub struct Host(pub kernarg::host::Host);

/// `--host-type`, `-I`, `-D`, and whether `--lang` is OpenCL.
#[derive(FromPyObject)]
struct SourceOptions(Option<String>, Vec<PathBuf>, Vec<String>, bool);

impl Host {
    fn new(mut host: kernarg::host::Host, uses_hip: Option<bool>) -> Self {
        uses_hip.into_iter().for_each(|uses_hip| host.code.set_uses_hip(uses_hip));
        Self(host)
    }
}

#[pymethods]
impl Host {
    /// `source` is the text itself, unless it `is_path`.
    #[staticmethod]
    #[pyo3(signature = (source, is_path, options, uses_hip))]
    fn of_source(
        py: Python,
        source: &str,
        is_path: bool,
        options: SourceOptions,
        uses_hip: Option<bool>,
    ) -> PyResult<Self> {
        let SourceOptions(host_type, include, defines, is_opencl) = options;
        let mut options = Options::from(if is_opencl { Lang::OpenCl } else { Lang::Hip });
        options.host_type = host_type;
        options.defines = defines;
        let include = IncludePath(include);
        let host = detached(py, || match is_path {
            true => kernarg::host::Host::read(&format!("@{source}"), &options, &include),
            false => kernarg::host::Host::of_text(source, &options, &include),
        })?;
        Ok(Self::new(host, uses_hip))
    }

    /// `types` is a list as in saved JSON, whose last item is the struct.
    #[staticmethod]
    fn of_types(py: Python, name: &str, types: &str, uses_hip: bool) -> PyResult<Self> {
        let host = detached(py, || {
            let cause = "it has too many members, or they nest too deeply";
            let record = json::last_type(types).ok_or_else(|| Failure::of_input(name, cause))?;
            kernarg::host::Host::of_record(name, &record)
        })?;
        Ok(Self::new(host, Some(uses_hip)))
    }
}
