//! The page's files, as a release holds them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE};
use hyper::{Method, Response, StatusCode, http};

const INDEX: &str = "index.html";

/// By name. A request is only ever looked up here, so none can reach another file.
pub struct Site(HashMap<String, Bytes>);

impl Site {
    /// `given`, or the folder where the release archive has the page, if the page is there.
    pub fn find(given: Option<PathBuf>) -> Option<PathBuf> {
        let beside_command = || {
            let command = env::current_exe().and_then(fs::canonicalize).ok()?;
            Some(command.parent()?.parent()?.join("share/kernarg/site"))
        };
        given.or_else(beside_command).filter(|folder| folder.join(INDEX).is_file())
    }

    pub fn read(folder: &Path) -> io::Result<Self> {
        let mut files = HashMap::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if media_type(&name).is_some() {
                files.insert(name, fs::read(entry.path())?.into());
            }
        }
        Ok(Self(files))
    }

    pub fn answer(&self, method: &Method, path: &str) -> http::Result<Response<Full<Bytes>>> {
        let response = Response::builder();
        if ![Method::GET, Method::HEAD].contains(method) {
            let refusal = response.status(StatusCode::METHOD_NOT_ALLOWED);
            return refusal.header(ALLOW, "GET, HEAD").body(Full::default());
        }
        let name = if path == "/" { INDEX } else { path.strip_prefix('/').unwrap_or_default() };
        match self.0.get(name).zip(media_type(name)) {
            // Another version may be served here tomorrow.
            Some((bytes, kind)) => response
                .header(CONTENT_TYPE, kind)
                .header(CACHE_CONTROL, "no-cache")
                .body(bytes.clone().into()),
            None => response.status(StatusCode::NOT_FOUND).body(Full::default()),
        }
    }
}

/// `None` for a kind of file that the page does not have.
fn media_type(name: &str) -> Option<&'static str> {
    match name.rsplit_once('.')?.1 {
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css"),
        "js" => Some("text/javascript"),
        "wasm" => Some("application/wasm"),
        _ => None,
    }
}
