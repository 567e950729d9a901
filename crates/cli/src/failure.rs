//! Why a command stops early, and the exit code that says so.

use std::io;

use crate::launch::interrupt;
use crate::output;

pub enum Failure {
    /// Bad usage or unreadable input: the cause, then lines that help.
    Input { message: String, details: Vec<String> },
    /// Standard output refused a write.
    Output(io::Error),
    /// No runtime, no device, or a failed dispatch.
    Device { message: String, details: Vec<String> },
    /// Ctrl-C, or another signal that asks the process to end.
    Interrupted,
}

impl From<kernarg_hsa::Error> for Failure {
    fn from(error: kernarg_hsa::Error) -> Self {
        match error {
            kernarg_hsa::Error::Cancelled => return Self::Interrupted,
            kernarg_hsa::Error::Output(cause) => {
                return Self::Output(io::Error::new(cause.kind(), cause));
            }
            _ => {}
        }
        let text = error.to_string();
        let mut lines = text.lines().map(|line| line.trim().to_owned());
        Self::Device { message: lines.next().unwrap_or_default(), details: lines.collect() }
    }
}

impl Failure {
    pub fn of_input(name: &str, cause: impl std::fmt::Display) -> Self {
        Self::Input { message: format!("{name}: {cause}"), details: Vec::new() }
    }

    pub fn with_details(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        if let Self::Input { details, .. } | Self::Device { details, .. } = &mut self {
            details.extend(lines);
        }
        self
    }

    pub fn report(self) -> u8 {
        match self {
            // The reader has all that it wants, as with `| head`.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return 0;
            }
            Self::Output(error) => output::error(&format!("cannot write the output: {error}"), &[]),
            Self::Input { message, details } => output::error(&message, &details),
            Self::Device { message, details } => {
                output::error(&message, &details);
                return 3;
            }
            Self::Interrupted => {
                output::error("interrupted. No output file was written", &[]);
                return 128 + interrupt::signal();
            }
        }
        2
    }
}
