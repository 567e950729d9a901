//! Starts and ends a headless browser and its WebDriver server.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use super::poll;

#[derive(Clone, Copy, Debug, PartialEq)]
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

pub struct Session {
    pub client: Client,
    pub runtime: Runtime,
    _driver: Driver,
}

impl Session {
    pub fn start(browser: Browser, width: u32, height: u32) -> Self {
        let (driver, port) = poll(|| Driver::start(browser));
        let profile = driver.scratch.join("profile");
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
        if let Browser::Firefox = browser {
            runtime.block_on(fit_window(&client, width, height));
        }
        Self { client, runtime, _driver: driver }
    }
}

/// Runs a driver until standard input closes, then ends its browser too and removes their folder.
/// The pipe closes however the tests end, where a kept session would never be dropped.
const KEEPER: &str = r#"setsid "$@" & read -r _; kill -KILL -- "-$!"; wait; rm -rf "$TMPDIR""#;

struct Driver {
    keeper: Child,
    scratch: PathBuf,
}

impl Driver {
    /// Fails if chromedriver picks a port that is free for IPv6 alone.
    fn start(browser: Browser) -> Result<(Self, u16), String> {
        let (program, options, before_port): (_, &[_], _) = match browser {
            Browser::Firefox => ("geckodriver", &["--websocket-port=0"], "Listening on 127.0.0.1:"),
            Browser::Chromium => ("chromedriver", &[], "successfully on port "),
        };
        let version = Command::new(program).arg("--version").output();
        version.unwrap_or_else(|error| panic!("cannot run {program} ({error}): use ./dev test"));
        let scratch = TempDir::new().unwrap().keep();
        let log_path = scratch.join("driver.log");
        let log = File::create(&log_path).unwrap();
        let keeper = Command::new("bash")
            .args(["-c", KEEPER, "keeper", program, "--port=0"])
            .args(options)
            .env("TMPDIR", &scratch)
            // Ctrl-C must not end it before it has cleaned up.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn();
        let driver = Self { keeper: keeper.unwrap(), scratch };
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
        // Waiting closes its input first.
        let _ = self.keeper.wait();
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
