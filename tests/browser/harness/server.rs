//! Builds the site, and serves it on loopback while recording every request.

use std::future::ready;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs};

use http_body_util::Full;
use hyper::{Request, Response, body::Bytes, server::conn::http1, service::service_fn};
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
        .current_dir(env!("CARGO_MANIFEST_DIR"))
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

pub struct Server {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
    for_worker: Arc<Mutex<String>>,
    /// Serves until it is dropped.
    _runtime: Runtime,
}

impl Server {
    pub fn start() -> Self {
        let site = site();
        assert!(site.join("index.html").is_file(), "no index.html in {}", site.display());
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_io().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, requests) = (listener.local_addr().unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let for_worker = Arc::<Mutex<String>>::default();
        let (log, addition) = (requests.clone(), for_worker.clone());
        let service = service_fn(move |request: Request<_>| {
            log.lock().unwrap().push(request.uri().to_string());
            ready(match content(site, request.uri().path()) {
                Some((mut bytes, kind)) => {
                    // The page imports its script for itself, and fetches it for its workers.
                    let is_fetch =
                        request.headers().get("Sec-Fetch-Dest").is_some_and(|it| it == "empty");
                    if is_fetch && request.uri().path().ends_with(".js") {
                        bytes.extend(addition.lock().unwrap().bytes());
                    }
                    Response::builder()
                        .header("Content-Type", kind)
                        .body(Full::<Bytes>::from(bytes))
                }
                None => Response::builder().status(404).body(Full::default()),
            })
        });
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let stream = TokioIo::new(stream);
                tokio::spawn(http1::Builder::new().serve_connection(stream, service.clone()));
            }
        });
        Self { address, requests, for_worker, _runtime: runtime }
    }

    /// From the next load of the page on, each worker runs this before it starts.
    pub fn add_to_worker(&self, script: &str) {
        *self.for_worker.lock().unwrap() = format!("\n{{ {script} }}");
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
        self.requests.lock().unwrap().clone()
    }
}

fn content(site: &Path, path: &str) -> Option<(Vec<u8>, &'static str)> {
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
