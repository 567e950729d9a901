//! `--hostcall`, and the way from a kernel's printf to the command's streams.

use std::io::{self, ErrorKind, IsTerminal};
use std::sync::{Mutex, PoisonError};

use kernarg_core::Kernel;
use kernarg_core::launch::Hostcall;
use kernarg_hsa::{Protocol, Stream, print_to_process};
use kernarg_render::plain;

use super::Plan;
use crate::output;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Mode {
    /// At the offset that the metadata lists, if any
    Auto,
    /// If none is listed, 24 bytes into the implicit block (v4 and older)
    Positional,
    /// Null, for a kernel that lists the slot and never uses it
    Off,
    /// As auto, with the protocol of USE_NEW_HOSTCALL_IMPL even if the code does not show it
    Phases,
}

impl From<Mode> for Hostcall {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Auto => Self::Auto,
            Mode::Positional => Self::Positional,
            Mode::Off => Self::Off,
            Mode::Phases => Self::Phases,
        }
    }
}

pub fn warn_of_null(kernel: &Kernel, plan: &Plan) {
    if kernel.layout.lists_hostcall() && plan.launch.hostcall == Hostcall::Off {
        output::warning(
            "hidden_hostcall_buffer is null. The kernel will fault if it reaches printf, malloc \
             or a failed assert",
        );
    }
}

/// A cause for a long wait, if the kernel may have been served the wrong protocol.
pub fn doubt_of_protocol(kernel: &kernarg_hsa::Kernel, plan: &Plan) -> Option<String> {
    let is_guessed = plan.launch.hostcall == Hostcall::Auto
        && kernel.metadata().layout.lists_hostcall()
        && kernel.module().hostcall_protocol() == Protocol::Unknown;
    is_guessed.then(|| {
        "its hostcall protocol is unknown. If its device libraries were built with \
         USE_NEW_HOSTCALL_IMPL, it needs --hostcall phases"
            .into()
    })
}

pub struct Printer {
    stdout_is_terminal: bool,
    stderr_is_terminal: bool,
    has_results: bool,
    /// Whether the kernel has left a line on the terminal unfinished.
    is_mid_line: Mutex<bool>,
}

impl Printer {
    pub fn new(plan: &Plan) -> Self {
        Self {
            stdout_is_terminal: io::stdout().is_terminal(),
            stderr_is_terminal: io::stderr().is_terminal(),
            has_results: plan.has_results,
            is_mid_line: Mutex::new(false),
        }
    }

    /// Prints a note of the command's own, on a line of its own.
    pub fn interject(&self, message: &str, details: &[String]) {
        let mut is_mid_line = self.is_mid_line.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::take(&mut *is_mid_line) {
            let _ = print_to_process(Stream::Stderr, b"\n");
        }
        output::note(message, details);
    }

    /// An error ends the launch.
    pub fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        let is_terminal = match stream {
            Stream::Stdout => self.stdout_is_terminal,
            Stream::Stderr => self.stderr_is_terminal,
        };
        let written = if is_terminal {
            let mut is_mid_line = self.is_mid_line.lock().unwrap_or_else(PoisonError::into_inner);
            *is_mid_line = bytes.last().map_or(*is_mid_line, |&last| last != b'\n');
            print_to_process(stream, for_terminal(bytes).as_bytes())
        } else {
            print_to_process(stream, bytes)
        };
        match written {
            // As with the command's own messages, there is nobody left to tell.
            Err(_) if stream == Stream::Stderr => Ok(()),
            // The reader has had enough, as with `| head`, but the results are still wanted.
            Err(error) if error.kind() == ErrorKind::BrokenPipe && self.has_results => Ok(()),
            written => written,
        }
    }
}

/// Line breaks and tabs stay. Whatever else could drive a terminal is spelled out.
pub fn for_terminal(bytes: &[u8]) -> String {
    const KEPT: [char; 2] = ['\n', '\t'];
    let mut shown = String::new();
    for piece in String::from_utf8_lossy(bytes).split_inclusive(KEPT) {
        let text = piece.trim_end_matches(KEPT);
        shown += &plain::safe(text);
        shown += &piece[text.len()..];
    }
    shown
}
