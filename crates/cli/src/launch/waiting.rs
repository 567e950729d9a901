//! Tells a terminal what a long launch waits for.
//!
//! It is one note and no spinner, because the kernel's own output goes to the same screen.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// A quicker launch is not remarked on.
const PATIENCE: Duration = Duration::from_secs(2);

/// Runs `launch`, and `tell` meanwhile if that takes long and standard error is a terminal.
pub fn tell_if_long<T>(tell: impl FnOnce() + Send, launch: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() || crate::output::is_collecting() {
        return launch();
    }
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        // Without a thread, only the note is lost.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                tell();
            }
        });
        launch()
    })
}
