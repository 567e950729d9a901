//! Starts and ends a headless browser and its WebDriver server.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use super::{PATIENCE, poll};

#[derive(Clone, Copy, Debug)]
pub enum Browser {
    Firefox,
    Chromium,
}

impl Browser {
    pub fn other(self) -> Self {
        match self {
            Self::Firefox => Self::Chromium,
            Self::Chromium => Self::Firefox,
        }
    }
}

/// The fields drop in order, so the folder outlives the processes that write to it.
pub struct Session {
    pub client: Client,
    pub runtime: Runtime,
    _driver: Driver,
    pub scratch: TempDir,
}

impl Session {
    pub fn start(browser: Browser, width: u32, height: u32) -> Self {
        let scratch = TempDir::new().unwrap();
        let (driver, port) = poll(|| Driver::start(browser, scratch.path()));
        let profile = scratch.path().join("profile");
        let Value::Object(capabilities) = (match browser {
            Browser::Firefox => firefox(&profile),
            Browser::Chromium => chromium(&profile, width, height),
        }) else {
            unreachable!()
        };
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = runtime
            .block_on(
                builder.capabilities(capabilities).connect(&format!("http://127.0.0.1:{port}")),
            )
            .unwrap_or_else(|error| panic!("cannot start {browser:?}: {error}"));
        let session = Self { client, runtime, _driver: driver, scratch };
        if let Browser::Firefox = browser {
            session.runtime.block_on(fit_window(&session.client, width, height));
        }
        session
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Closing the session ends the browser. This may run during a panic, so it cannot fail.
        let close = self.client.clone().close();
        let _ = self.runtime.block_on(async { tokio::time::timeout(PATIENCE, close).await });
    }
}

struct Driver(Child);

impl Driver {
    /// Fails if chromedriver picks a port that is free for IPv6 alone.
    fn start(browser: Browser, scratch: &Path) -> Result<(Self, u16), String> {
        let (program, options, before_port): (_, &[_], _) = match browser {
            Browser::Firefox => ("geckodriver", &["--websocket-port=0"], "Listening on 127.0.0.1:"),
            Browser::Chromium => ("chromedriver", &[], "successfully on port "),
        };
        let log_path = scratch.join("driver.log");
        let log = File::create(&log_path).unwrap();
        let child = Command::new(program)
            .arg("--port=0")
            .args(options)
            .env("TMPDIR", scratch)
            .stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn();
        let driver =
            Self(child.unwrap_or_else(|e| panic!("cannot run {program} ({e}): use ./dev test")));
        let port = poll(|| {
            let log = fs::read_to_string(&log_path).unwrap();
            if log.contains("port not available") {
                return Ok(Err(log));
            }
            log.split_once(before_port)
                .and_then(|(_, rest)| rest.split_once(|c: char| !c.is_ascii_digit()))
                .and_then(|(port, _)| port.parse().ok().map(Ok))
                .ok_or_else(|| format!("{program} names no port: {log}"))
        });
        Ok((driver, port?))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn firefox(profile: &Path) -> Value {
    // Firefox's own style sheet keeps a window wider than a phone.
    fs::create_dir_all(profile.join("chrome")).unwrap();
    let style =
        ":root, body, #navigator-toolbox, #browser, #tabbrowser-tabbox { min-width: 0 !important }
        #navigator-toolbox { display: none !important }";
    fs::write(profile.join("chrome/userChrome.css"), style).unwrap();
    json!({ "moz:firefoxOptions": {
        "args": ["-headless", "-profile", profile],
        "prefs": {
            "toolkit.legacyUserProfileCustomizations.stylesheets": true,
            "network.captive-portal-service.enabled": false,
            "network.connectivity-service.enabled": false,
            "network.dns.disablePrefetch": true,
            "network.dns.forceResolve": "127.0.0.1",
            "dom.push.connection.enabled": false,
            "media.gmp-manager.updateEnabled": false,
        },
    }})
}

async fn fit_window(client: &Client, width: u32, height: u32) {
    let script = "return [outerWidth - innerWidth, outerHeight - innerHeight]";
    let frame = client.execute(script, vec![]).await.unwrap();
    let [across, down]: [u32; 2] = serde_json::from_value(frame).unwrap();
    client.set_window_size(width + across, height + down).await.unwrap();
}

fn chromium(profile: &Path, width: u32, height: u32) -> Value {
    let profile = format!("--user-data-dir={}", profile.display());
    let mut args = vec![
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        &profile,
    ];
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        args.push("--no-sandbox");
    }
    // A Chromium window is at least 500 px wide, so the viewport is set instead.
    let metrics = json!({ "width": width, "height": height, "pixelRatio": 1, "mobile": false, "touch": false });
    json!({ "goog:chromeOptions": { "args": args, "mobileEmulation": { "deviceMetrics": metrics } } })
}
