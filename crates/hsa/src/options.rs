//! When to give up on a launch, and where its text goes.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, sync::Arc, time::Duration};

use crate::{Error, Stream};

type Output<'a> = &'a (dyn Fn(Stream, &[u8]) -> io::Result<()> + Sync);

/// By default a launch is never given up, and prints to the process's own streams.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub(crate) timeout: Option<Duration>,
    cancel: Option<&'a AtomicBool>,
    output: Option<Output<'a>>,
    pub(crate) printf_buffer: Option<usize>,
}

impl<'a> Options<'a> {
    /// Gives up with [`Error::TimedOut`] after this long.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Gives up with [`Error::Cancelled`] once another thread or a signal handler sets `flag`.
    pub fn cancel(self, flag: &'a AtomicBool) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// Passes `output` the bytes of each `printf` and sanitizer report, as they arrive. The wave
    /// waits meanwhile. An error ends the launch with [`Error::Output`].
    pub fn output(self, output: Output<'a>) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Gives buffered printf room for `size` bytes of records, in place of 4 MiB.
    pub fn printf_buffer(self, size: usize) -> Self {
        Self { printf_buffer: Some(size), ..self }
    }

    pub(crate) fn check_cancelled(&self) -> Result<(), Error> {
        let is_cancelled = self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed));
        if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn print(&self, stream: Stream, bytes: &[u8]) -> Result<(), Error> {
        let output = self.output.unwrap_or(&print_to_process);
        output(stream, bytes).map_err(|error| Error::Output(Arc::new(error)))
    }
}

/// Writes `bytes` unchanged to the process's own stream, and flushes it.
pub fn print_to_process(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    if stream == Stream::Stderr {
        return io::stderr().write_all(bytes);
    }
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Options")
            .field("timeout", &self.timeout)
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}
