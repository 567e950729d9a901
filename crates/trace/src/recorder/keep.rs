//! Copies a launch's memory as it is when all earlier work has ended, and before the launch starts.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use crate::api::{self, SUCCESS, call};
use crate::os;
use crate::packets::Packet;
use crate::record::Kind;
use crate::session::{self, Channel};

/// The earlier work may wait for something that this very thread would do next.
const PATIENCE: Duration = Duration::from_secs(20);
const PIECE: u64 = 16 << 20;

/// Two barriers before a dispatch: the queue tells when it has reached them, and waits there.
pub struct HeldLaunch {
    launch: u64,
    ranges: Vec<Range<u64>>,
    path: PathBuf,
    /// Never destroyed, since nothing tells when the device has last read them.
    reached: u64,
    opened: u64,
}

fn signal(agent: u64) -> Option<u64> {
    let mut signal = 0u64;
    // SAFETY: it reads one agent and writes one handle. With a GPU as its consumer it takes no
    // interrupt.
    (unsafe { call!(SIGNAL_CREATE(1i64, 1u32, &raw const agent, &raw mut signal)) } == SUCCESS)
        .then_some(signal)
}

impl HeldLaunch {
    /// For the dispatch that was just sent, if the command wants it kept.
    pub fn ask(channel: &mut Channel, agent: u64) -> Option<Self> {
        let mut next = || {
            channel.send(Kind::Wanted, &[], &[]);
            Some(channel.answer()).filter(|&word| word != 0)
        };
        let launch = next()?;
        let ranges =
            std::iter::from_fn(|| next().map(|start| start..start + next().unwrap_or(0))).collect();
        let path = channel.stem.with_extension(format!("launch{launch}"));
        Some(Self { launch, ranges, path, reached: signal(agent)?, opened: signal(agent)? })
    }

    pub fn barriers(&self) -> [Packet; 2] {
        /// A barrier-AND packet that waits for all before it, and fences the whole system.
        const HEADER: u64 = 3 | 1 << 8 | 2 << 9 | 2 << 11;
        [[HEADER, 0, 0, 0, 0, 0, 0, self.reached], [HEADER, self.opened, 0, 0, 0, 0, 0, 0]]
            .map(|words| words.map(u64::to_le_bytes))
    }

    /// After its barriers have been submitted. The session is not held, so other threads go on.
    pub fn copy_and_release(self) {
        let copied = std::panic::catch_unwind(|| self.copy()).unwrap_or(Err("the recorder failed"));
        let name = self.path.file_name().unwrap_or_default().as_bytes();
        session::send(
            Kind::Copied,
            &[self.launch, copied.is_err().into()],
            copied.map_or_else(str::as_bytes, |()| name),
        );
        // SAFETY: the signal is live.
        unsafe { call!(SIGNAL_STORE(self.opened, 0i64)) };
    }

    fn copy(&self) -> Result<(), &'static str> {
        const NO_ROOM: &str = "TMPDIR has no room for its buffers";
        let start = Instant::now();
        // SAFETY: the signal is live, and its value is 0 or 1, which the status's type holds.
        while unsafe { call!(SIGNAL_LOAD(self.reached)) } != 0 {
            if start.elapsed() > PATIENCE {
                return Err("the work before it did not end within 20 seconds");
            }
            thread::sleep(Duration::from_micros(100));
        }
        let total: u64 = self.ranges.iter().map(|range| range.end - range.start).sum();
        let mut file = File::create_new(&self.path)
            .ok()
            .filter(|_| os::may_write(total as usize))
            .ok_or(NO_ROOM)?;
        for range in &self.ranges {
            for start in range.clone().step_by(PIECE as usize) {
                let bytes = read(start, PIECE.min(range.end - start))
                    .ok_or("some of its memory cannot be read")?;
                file.write_all(&bytes).map_err(|_| NO_ROOM)?;
            }
        }
        Ok(())
    }
}

/// The runtime would take an address that it does not know for the host's, and follow it.
fn read(start: u64, size: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let is_on_gpu = api::pointer_info(start).is_some_and(|it| {
        api::is_gpu(it.owner) && it.start <= start && start + size <= it.start + it.size
    });
    if !is_on_gpu {
        os::read_into(&mut bytes, start, size);
        return (bytes.len() as u64 == size).then_some(bytes);
    }
    bytes.resize(size as usize, 0);
    // SAFETY: both ranges have that size.
    (unsafe { call!(MEMORY_COPY(bytes.as_mut_ptr(), start, size)) } == SUCCESS).then_some(bytes)
}
