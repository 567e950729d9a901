//! Signals that cancel a launch, so that what the kernel has printed still comes out.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// The number of the signal that came last.
pub fn signal() -> u8 {
    SIGNAL.load(Ordering::SeqCst) as u8
}

/// Gives the flag that a signal sets. Should a step fail, its signal still ends the process.
pub fn catch() -> Arc<AtomicBool> {
    let is_cancelled = Arc::default();
    // A second Ctrl-C ends the process at once, in case the runtime hangs too.
    let _ = flag::register_conditional_default(SIGINT, Arc::clone(&is_cancelled));
    for signal in [SIGINT].into_iter().chain(requests_to_end()) {
        let _ = flag::register_usize(signal, SIGNAL.clone(), signal as usize)
            .and_then(|_| flag::register(signal, Arc::clone(&is_cancelled)));
    }
    is_cancelled
}

/// `timeout` sends its signal twice, so these end a hung process after a delay, not on a repeat.
#[cfg(unix)]
fn requests_to_end() -> Vec<i32> {
    const GRACE: std::time::Duration = std::time::Duration::from_secs(10);
    let wanted: Vec<_> =
        [SIGTERM, signal_hook::consts::SIGHUP].into_iter().filter(|&it| !is_ignored(it)).collect();
    let Ok(mut signals) = signal_hook::iterator::Signals::new(&wanted) else { return Vec::new() };
    std::thread::spawn(move || {
        let first = signals.forever().next();
        std::thread::sleep(GRACE);
        first.map(signal_hook::low_level::emulate_default_handler)
    });
    wanted
}

#[cfg(not(unix))]
fn requests_to_end() -> Vec<i32> {
    vec![SIGTERM]
}

/// As `nohup` has it.
#[cfg(unix)]
#[expect(unsafe_code, reason = "only sigaction tells")]
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
