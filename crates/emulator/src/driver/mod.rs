//! Plays Linux's `amdkfd` driver and the GPU's packet processor.

mod backing;
mod capture;
mod events;
mod interpose;
mod ioctl;
mod kfd;
mod memory;
mod processor;
mod queues;
mod settings;
mod topology;

use std::sync::atomic::AtomicBool;
use std::{io, process};

use parking_lot::{Mutex, RwLock};

use backing::Backing;
use events::Events;
use memory::Memory;
use queues::Queues;

/// Any number but 0, which means a CPU.
const GPU_ID: u32 = 4242;
const PAGE_SIZE: u64 = 4096;

/// What the driver holds for one process.
struct Driver {
    process: u32,
    backing: Backing,
    /// Running kernels hold this for reading, so nothing is freed in the middle of an access.
    memory: RwLock<Memory>,
    events: Events,
    queues: Queues,
    /// After a memory fault, the real driver takes all of a process's queues off the GPU.
    evicted: AtomicBool,
}

static DRIVER: Mutex<Option<&'static Driver>> = Mutex::new(None);

impl Driver {
    /// A forked child starts afresh, as it does with the real driver.
    fn current() -> Option<&'static Self> {
        DRIVER.lock().filter(|driver| driver.process == process::id())
    }

    /// The driver is never dropped: runtimes still call it from their exit handlers.
    fn open() -> io::Result<&'static Self> {
        let mut slot = DRIVER.lock();
        if let Some(driver) = slot.filter(|driver| driver.process == process::id()) {
            return Ok(driver);
        }
        Ok(slot.insert(Box::leak(Box::new(Self {
            process: process::id(),
            backing: Backing::new()?,
            memory: RwLock::default(),
            events: Events::default(),
            queues: Queues::default(),
            evicted: AtomicBool::new(false),
        }))))
    }
}

fn errno(code: i32) -> io::Error {
    io::Error::from_raw_os_error(code)
}

/// Nanoseconds on the clock that ROCr itself reads. The GPU's clock is the same one.
fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Unlike `eprintln!`, this does not panic when the host program's stderr is closed.
fn say(message: impl std::fmt::Display) {
    let _ = io::Write::write_all(&mut io::stderr(), format!("emulator: {message}\n").as_bytes());
}
