//! Call stacks of the host, as many as are affordable.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};

use crate::os;
use crate::record::Kind;
use crate::session::Channel;

const MOST_FRAMES: usize = 48;
/// Unwinding may take this long, and one part in `SHARE` of the process's time.
const ALLOWANCE: Duration = Duration::from_millis(50);
const SHARE: u32 = 50;

pub struct Stacks {
    /// The code that the command has been told of.
    told: Vec<Range<u64>>,
    start: Instant,
    spent: Duration,
}

impl Stacks {
    pub fn new() -> Self {
        // The first call loads the unwinder, which must not happen under the runtime's locks.
        os::return_addresses(&mut [0]);
        Self { told: Vec::new(), start: Instant::now(), spent: Duration::ZERO }
    }

    pub fn send(&mut self, channel: &mut Channel) {
        let now = Instant::now();
        if self.spent > ALLOWANCE + (now - self.start) / SHARE {
            return;
        }
        let mut room = [0; MOST_FRAMES];
        let frames = os::return_addresses(&mut room);
        for frame in frames {
            if !self.told.iter().any(|range| range.contains(frame))
                && let Some(os::Module { range, bias, path }) = os::module_at(*frame)
            {
                let path = if path.as_os_str().is_empty() {
                    std::env::current_exe()
                } else {
                    std::path::absolute(path)
                };
                channel.send(
                    Kind::Module,
                    &[range.start, range.end, bias],
                    path.unwrap_or_default().as_os_str().as_bytes(),
                );
                self.told.push(range);
            }
        }
        channel.send(
            Kind::Stack,
            &[],
            Vec::from_iter(frames.iter().map(|it| it.to_ne_bytes())).as_flattened(),
        );
        self.spent += now.elapsed();
    }
}
