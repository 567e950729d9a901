//! The headers that host source includes, found as a compiler finds them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use kernarg_core::host::Headers;
use kernarg_core::{limits, text};

/// Folders to search after the including file's own, as a compiler's `-I` gives them.
pub struct IncludePath(pub Vec<PathBuf>);

impl Headers for IncludePath {
    fn find(&self, name: &str, beside: Option<&str>) -> Result<Option<String>, String> {
        let own = beside.and_then(|file| Path::new(file).parent());
        let mut paths = own
            .into_iter()
            .chain(self.0.iter().map(PathBuf::as_path))
            .map(|folder| folder.join(name.replace('\\', "/")));
        let Some(path) = paths.find(|path| path.is_file()) else { return Ok(None) };
        let path = path.canonicalize().map_err(|error| error.to_string())?;
        let here = Path::new(".").canonicalize().unwrap_or_default();
        Ok(Some(path.strip_prefix(here).unwrap_or(&path).display().to_string()))
    }

    fn read(&self, path: &str) -> Result<String, String> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limits::SIGNATURE_SIZE.max + 1).read_to_end(&mut bytes))
            .map_err(|error| error.to_string())?;
        limits::SIGNATURE_SIZE.check(bytes.len() as u64).map_err(|cause| cause.to_string())?;
        Ok(text::decode(&bytes).into())
    }
}
