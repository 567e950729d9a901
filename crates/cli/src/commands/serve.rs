//! `kernarg serve`.

use std::future::ready;
use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;

use crate::base::LOCAL_PORT;
use crate::failure::Failure;
use crate::output;
use crate::site::Site;

/// Serve the page on this machine, where links open by default
///
/// It listens on loopback alone, and serves only the page's own files. Ctrl-C stops it.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  kernarg serve --open")]
pub struct Args {
    /// Open the page in a browser
    #[arg(long)]
    open: bool,

    /// The port; 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = LOCAL_PORT)]
    port: u16,
}

const WAYS_TO_THE_PAGE: [&str; 2] = [
    "in a clone of Kernarg, ./dev serve builds it and serves it at the same address",
    "a release's wheel or archive has it, and ./dev package makes both",
];

impl Args {
    pub fn run(self, site: Option<PathBuf>) -> Result<(), Failure> {
        let folder = Site::find(site).ok_or_else(|| Failure::Input {
            message: "this install was built without the page. To get it:".into(),
            details: WAYS_TO_THE_PAGE.map(String::from).into(),
        })?;
        let site = Site::read(&folder)
            .map_err(|error| Failure::of_input(&folder.to_string_lossy(), error))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(|error| self.refusal(error))?.block_on(self.serve(site.into()))
    }

    async fn serve(&self, site: Arc<Site>) -> Result<(), Failure> {
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).await;
        let listener = bound.map_err(|error| self.refusal(error))?;
        let address = listener.local_addr().map_err(|error| self.refusal(error))?;
        self.announce(format!("http://{address}/"))?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // As when file descriptors run out, until a connection ends.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let site = site.clone();
            let service = service_fn(move |it| ready(site.answer(it.method(), it.uri().path())));
            let mut server = http1::Builder::new();
            server.timer(TokioTimer::new());
            tokio::spawn(server.serve_connection(TokioIo::new(stream), service));
        }
    }

    fn announce(&self, url: String) -> Result<(), Failure> {
        output::print(format!("{url}\n"))?;
        if self.port != LOCAL_PORT {
            output::note(&format!("for links that open here, set KERNARG_URL={url}"), &[]);
        }
        if self.open {
            // Some openers last as long as the browser does.
            std::thread::spawn(move || {
                if let Err(error) = open::that(&url) {
                    output::warning(&format!("no browser opened: {error}. Open {url} yourself"));
                }
            });
        }
        Ok(())
    }

    fn refusal(&self, error: io::Error) -> Failure {
        let cause = format!("cannot serve there: {error}. Pick another with --port");
        Failure::of_input(&format!("port {}", self.port), cause)
    }
}
