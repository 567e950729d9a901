//! Finds and loads `libhsa-runtime64`.

use std::{env, path::PathBuf, sync::OnceLock};

use crate::{Error, sys::Api};

const NAME: &str = "libhsa-runtime64.so.1";
const DEFAULT_FOLDER: &str = "/opt/rocm";

/// The library stays loaded for good, since it runs threads of its own.
pub fn api() -> Result<&'static Api, Error> {
    static API: OnceLock<Api> = OnceLock::new();
    if let Some(api) = API.get() {
        return Ok(api);
    }
    let mut attempts = Vec::new();
    for path in candidates() {
        // SAFETY: a library of this name is ROCr, whose functions are as its headers declare.
        match unsafe { Api::new(&path) } {
            Ok(api) => return Ok(API.get_or_init(|| api)),
            Err(error) => attempts.push(error.to_string()),
        }
    }
    Err(Error::NoRuntime { attempts })
}

/// The bare name comes first, which makes the system's loader search its usual path.
fn candidates() -> Vec<PathBuf> {
    let chosen = env::var_os("ROCM_PATH").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let mut folders: Vec<_> = chosen.into_iter().chain([DEFAULT_FOLDER.into()]).collect();
    folders.dedup();
    let inside = |folder: PathBuf| ["lib", "lib64"].map(|lib| folder.join(lib).join(NAME));
    [NAME.into()].into_iter().chain(folders.into_iter().flat_map(inside)).collect()
}
