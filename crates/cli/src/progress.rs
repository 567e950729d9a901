//! A bar on standard error for reads that take long, if that is a terminal.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use kernarg_render::plain;

/// Quicker work shows no bar.
const PATIENCE: Duration = Duration::from_millis(250);
const TICK: Duration = Duration::from_millis(100);

/// The bar of the read under way.
static CURRENT: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn current() -> MutexGuard<'static, Option<ProgressBar>> {
    CURRENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Dropping it takes the bar away.
pub struct Progress {
    _keeps_ticking: mpsc::Sender<()>,
}

impl Progress {
    /// A folder has no `size`, and gets a spinner.
    pub fn start(name: &str, size: Option<u64>) -> Option<Self> {
        if !io::stderr().is_terminal() || crate::output::is_collecting() {
            return None;
        }
        let template = match size {
            Some(_) => "{prefix} [{wide_bar}] {percent:>3}% {msg}",
            None => "{prefix} {spinner} {msg}",
        };
        let bar = ProgressBar::with_draw_target(size, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).ok()?.progress_chars("=> "))
            .with_prefix(plain::fit(name.rsplit('/').next().unwrap_or(name), 24));
        *current() = Some(bar);
        let (keeps_ticking, ended) = mpsc::channel();
        thread::spawn(move || {
            let has_passed =
                |time| ended.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
            if has_passed(PATIENCE) {
                current().iter().for_each(|bar| bar.set_draw_target(ProgressDrawTarget::stderr()));
            }
            while has_passed(TICK) {
                current().iter().for_each(ProgressBar::tick);
            }
        });
        Some(Self { _keeps_ticking: keeps_ticking })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        give_way();
    }
}

pub fn advance(offset: u64, objects: usize) {
    if let Some(bar) = &*current() {
        bar.set_position(offset);
        bar.set_message(plain::count(objects, "code object"));
    }
}

/// Takes the bar away for the rest of this read.
pub fn give_way() {
    if let Some(bar) = current().take() {
        bar.finish_and_clear();
    }
}

/// Keeps the bar off the screen while `print` writes whole lines.
pub fn above<T>(print: impl FnOnce() -> T) -> T {
    match &*current() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}
