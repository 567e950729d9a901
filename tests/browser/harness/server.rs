//! Builds the site, and serves it on loopback while recording every request.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs, thread};

use tiny_http::{Header, Response};

/// The site is not at the root, so an absolute address in it fails.
const SITE_PATH: &str = "/tools/kernarg/";
const BLANK_PATH: &str = "/blank.html";

static SITE: LazyLock<Result<PathBuf, String>> = LazyLock::new(|| {
    if let Some(dist) = env::var_os("KERNARG_DIST") {
        return Ok(dist.into());
    }
    let dist = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dist");
    let output = Command::new("trunk")
        .args(["build", "--release", "--dist"])
        .arg(&dist)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .map_err(|error| format!("cannot run trunk ({error}): use ./dev test"))?;
    if !output.status.success() {
        let log = [output.stdout, output.stderr].concat();
        return Err(format!("trunk build failed:\n{}", String::from_utf8_lossy(&log)));
    }
    Ok(dist)
});

pub struct Server {
    http: Arc<tiny_http::Server>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start() -> Self {
        let site = SITE.as_ref().unwrap_or_else(|error| panic!("{error}"));
        assert!(site.join("index.html").is_file(), "no index.html in {}", site.display());
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server = Self { http: http.clone(), requests: Arc::default() };
        let requests = server.requests.clone();
        thread::spawn(move || {
            for request in http.incoming_requests() {
                requests.lock().unwrap().push(request.url().to_owned());
                // A browser may hang up before it has the answer.
                let _ = match content(site, request.url()) {
                    Some((bytes, kind)) => request.respond(
                        Response::from_data(bytes)
                            .with_header(Header::from_bytes("Content-Type", kind).unwrap()),
                    ),
                    None => request.respond(Response::empty(404)),
                };
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.http.server_addr())
    }

    pub fn site_url(&self) -> String {
        self.url(SITE_PATH)
    }

    /// A page of the same origin with no content security policy.
    pub fn blank_url(&self) -> String {
        self.url(BLANK_PATH)
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

fn content(site: &Path, url: &str) -> Option<(Vec<u8>, &'static str)> {
    let path = url.split('?').next()?;
    if path == BLANK_PATH {
        return Some((b"<!doctype html><title>Blank</title>".into(), "text/html"));
    }
    let name = match path.strip_prefix(SITE_PATH)? {
        "" => "index.html",
        name if name.starts_with('/') || name.contains("..") => return None,
        name => name,
    };
    let kind = mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream");
    Some((fs::read(site.join(name)).ok()?, kind))
}
