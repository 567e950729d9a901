//! Builds the site, and serves it on loopback while recording every request.

use std::future::ready;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response, http, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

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
        .current_dir(super::repository())
        .output()
        .map_err(|error| format!("cannot run trunk ({error}): use ./dev test"))?;
    if !output.status.success() {
        let log = [output.stdout, output.stderr].concat();
        return Err(format!("trunk build failed:\n{}", String::from_utf8_lossy(&log)));
    }
    Ok(dist)
});

pub fn site() -> &'static Path {
    SITE.as_ref().unwrap_or_else(|error| panic!("{error}"))
}

#[derive(Default)]
struct Host {
    site_path: String,
    lacks_wasm_type: bool,
    for_worker: String,
    requests: Vec<String>,
}

pub struct Server {
    address: SocketAddr,
    host: Arc<Mutex<Host>>,
    /// Serves until it is dropped.
    _runtime: Runtime,
}

impl Server {
    pub fn start() -> Self {
        let site = site();
        assert!(site.join("index.html").is_file(), "no index.html in {}", site.display());
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_io().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let host = Arc::new(Mutex::new(Host { site_path: SITE_PATH.into(), ..Host::default() }));
        let serving = host.clone();
        let service = service_fn(move |request| ready(serving.lock().unwrap().answer(&request)));
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let stream = TokioIo::new(stream);
                tokio::spawn(http1::Builder::new().serve_connection(stream, service.clone()));
            }
        });
        Self { address, host, _runtime: runtime }
    }

    /// From the next load of the page on, each worker runs this before it starts.
    pub fn add_to_worker(&self, script: &str) {
        self.host.lock().unwrap().for_worker = format!("\n{{ {script} }}");
    }

    /// Serves the site from the folder of this path, and gives the path's URL.
    pub fn move_site(&self, path: &str) -> String {
        self.host.lock().unwrap().site_path = path[..=path.rfind('/').unwrap()].into();
        self.url(path)
    }

    pub fn forget_wasm_type(&self) {
        self.host.lock().unwrap().lacks_wasm_type = true;
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn site_url(&self) -> String {
        self.url(SITE_PATH)
    }

    /// A page of the same origin with no content security policy.
    pub fn blank_url(&self) -> String {
        self.url(BLANK_PATH)
    }

    pub fn requests(&self) -> Vec<String> {
        self.host.lock().unwrap().requests.clone()
    }
}

impl Host {
    fn answer(&mut self, request: &Request<Incoming>) -> http::Result<Response<Full<Bytes>>> {
        self.requests.push(request.uri().to_string());
        let Some((mut bytes, kind)) = self.content(request.uri().path()) else {
            return Response::builder().status(404).body(Full::default());
        };
        // The page imports its script for itself, and fetches it for its workers.
        let is_fetch = request.headers().get("Sec-Fetch-Dest").is_some_and(|it| it == "empty");
        if is_fetch && request.uri().path().ends_with(".js") {
            bytes.extend(self.for_worker.bytes());
        }
        Response::builder().header("Content-Type", kind).body(bytes.into())
    }

    fn content(&self, path: &str) -> Option<(Vec<u8>, &'static str)> {
        if path == BLANK_PATH {
            return Some((b"<!doctype html><title>Blank</title>".into(), "text/html"));
        }
        let name = match path.strip_prefix(&self.site_path)? {
            "" => "index.html",
            name if name.starts_with('/') || name.contains("..") => return None,
            name => name,
        };
        let is_known = !(self.lacks_wasm_type && name.ends_with(".wasm"));
        let kind = mime_guess::from_path(name).first_raw().filter(|_| is_known);
        Some((fs::read(site().join(name)).ok()?, kind.unwrap_or("application/octet-stream")))
    }
}
