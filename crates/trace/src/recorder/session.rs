//! This process's ring, and all else that the hooks share.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::{Duration, SystemTime};
use std::{io, process, ptr, thread};

use crate::code::Code;
use crate::os;
use crate::record::{self, Kind, Record};
use crate::ring::Ring;
use crate::stacks::Stacks;

/// Null while nothing is recorded. It is never freed: the runtime calls in as the process exits.
static SESSION: AtomicPtr<Mutex<Session>> = AtomicPtr::new(ptr::null_mut());

pub struct Session {
    pub channel: Channel,
    pub code: Code,
    pub stacks: Stacks,
    /// The pages that the command has been told of since the last free.
    pub probed: Vec<u64>,
    pub awaits_verdicts: bool,
    pub buffer: Vec<u8>,
}

pub struct Channel {
    ring: Ring,
    /// The ring's path without its ending, which other files' names start with.
    pub stem: PathBuf,
}

/// Another thread may hold the lock at a fork, and the ring is not inherited.
extern "C" fn fall_silent() {
    SESSION.store(ptr::null_mut(), Ordering::Release);
}

/// Makes this process's ring, and says whether it could.
pub fn start() -> bool {
    fall_silent();
    let Some(own) = os::module_at(start as *const () as u64) else { return false };
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let stem = own.path.with_file_name(format!("{}-{now}", process::id()));
    let Ok(ring) = create_ring(&stem).inspect_err(|_| mark_failed(&stem)) else { return false };
    let session = Session {
        awaits_verdicts: stem.with_file_name(record::STOP).exists(),
        channel: Channel { ring, stem },
        code: Code::default(),
        stacks: Stacks::new(),
        probed: vec![0; record::PROBED],
        buffer: Vec::new(),
    };
    os::pthread_atfork(0, 0, fall_silent);
    SESSION.store(Box::into_raw(Box::new(Mutex::new(session))), Ordering::Release);
    true
}

fn create_ring(stem: &Path) -> io::Result<Ring> {
    if !os::may_write(Ring::SIZE) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let file = File::create_new(stem)?;
    // The command can take the lock once this process has gone.
    file.lock()?;
    let ring = Ring::create(&file)?;
    fs::rename(stem, stem.with_extension(record::RING)).map(|()| ring)
}

/// The program may have used up its descriptors, and making a link needs none.
fn mark_failed(stem: &Path) {
    let mark = stem.with_extension(record::FAILED);
    if File::create(&mark).is_err() {
        let _ = symlink(record::FAILED, mark);
    }
}

/// Does nothing once the recorder has fallen silent. `work` must not call a hooked function.
pub fn with(work: impl FnOnce(&mut Session)) {
    // SAFETY: it is never freed.
    let Some(session) = (unsafe { SESSION.load(Ordering::Acquire).as_ref() }) else { return };
    os::keeping_errno(|| {
        let Ok(mut session) = session.lock() else { return };
        if panic::catch_unwind(AssertUnwindSafe(|| work(&mut session))).is_err() {
            fall_silent();
            mark_failed(&session.channel.stem);
        }
    });
}

pub fn send(kind: Kind, words: &[u64], bytes: &[u8]) {
    with(|session| session.channel.send(kind, words, bytes));
}

impl Channel {
    pub fn send(&mut self, kind: Kind, words: &[u64], bytes: &[u8]) {
        let record = Record::new(kind, words, bytes);
        self.wait(|ring| ring.write(&record).then_some(()));
    }

    /// The answer to the last record. 0 if the command has gone.
    pub fn answer(&mut self) -> u64 {
        self.wait(|ring| ring.answer()).unwrap_or(0)
    }

    fn wait<T>(&mut self, mut attempt: impl FnMut(&mut Ring) -> Option<T>) -> Option<T> {
        for round in 1u64.. {
            if SESSION.load(Ordering::Relaxed).is_null() {
                break;
            }
            match attempt(&mut self.ring) {
                Some(result) => return Some(result),
                None if round % 256 == 0 && !self.is_heard() => fall_silent(),
                None => thread::sleep(Duration::from_micros(20)),
            }
        }
        None
    }

    /// Whether the command still lives, and so will make room or answer.
    fn is_heard(&self) -> bool {
        match File::open(self.stem.with_file_name(record::ALIVE)) {
            Ok(file) => file.try_lock_shared().is_err(),
            Err(_) => {
                mark_failed(&self.stem);
                false
            }
        }
    }
}
