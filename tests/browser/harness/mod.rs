//! Browsers, a server and inputs for the tests.

pub mod command;
pub mod diagram;
mod driver;
pub mod inputs;
mod page;
mod server;
mod tab;
mod transfer;

use std::path::Path;
use std::time::{Duration, Instant};

pub use driver::Browser;
pub use page::{MEDIUM, NARROW, Page, WIDE};
pub use server::site;

/// Only ends a test that would hang, so it allows for a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Asks until the answer is `Ok`. A failure shows the last `Err`.
#[track_caller]
pub fn poll<T>(mut ask: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match ask() {
            Ok(answer) => return answer,
            Err(state) => assert!(start.elapsed() < PATIENCE, "gave up waiting: {state}"),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

#[track_caller]
pub fn eventually<T: PartialEq<U> + std::fmt::Debug, U: std::fmt::Debug>(
    mut ask: impl FnMut() -> T,
    expected: U,
) {
    poll(|| match ask() {
        found if found == expected => Ok(()),
        found => Err(format!("expected {expected:?}, found {found:?}")),
    });
}
