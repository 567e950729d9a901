//! `--hostcall`, and the way from a kernel's printf to the command's streams.

use std::io::{self, ErrorKind, IsTerminal};

use kernarg_core::Kernel;
use kernarg_core::launch::Hostcall;
use kernarg_hsa::{Stream, print_to_process};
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
}

impl From<Mode> for Hostcall {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Auto => Self::Auto,
            Mode::Positional => Self::Positional,
            Mode::Off => Self::Off,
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

pub struct Printer {
    stdout_is_terminal: bool,
    stderr_is_terminal: bool,
    saves_buffers: bool,
}

impl Printer {
    pub fn new(plan: &Plan) -> Self {
        Self {
            stdout_is_terminal: io::stdout().is_terminal(),
            stderr_is_terminal: io::stderr().is_terminal(),
            saves_buffers: plan.buffers().any(|(_, buffer)| buffer.output.is_some()),
        }
    }

    /// An error ends the launch.
    pub fn print(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        let is_terminal = match stream {
            Stream::Stdout => self.stdout_is_terminal,
            Stream::Stderr => self.stderr_is_terminal,
        };
        let written = if is_terminal {
            print_to_process(stream, for_terminal(bytes).as_bytes())
        } else {
            print_to_process(stream, bytes)
        };
        match written {
            // As with the command's own messages, there is nobody left to tell.
            Err(_) if stream == Stream::Stderr => Ok(()),
            // The reader has had enough, as with `| head`, but the files are still wanted.
            Err(error) if error.kind() == ErrorKind::BrokenPipe && self.saves_buffers => Ok(()),
            written => written,
        }
    }
}

/// Line breaks and tabs stay. Whatever else could drive a terminal is spelled out.
fn for_terminal(bytes: &[u8]) -> String {
    const KEPT: [char; 2] = ['\n', '\t'];
    let mut shown = String::new();
    for piece in String::from_utf8_lossy(bytes).split_inclusive(KEPT) {
        let text = piece.trim_end_matches(KEPT);
        shown += &plain::safe(text);
        shown += &piece[text.len()..];
    }
    shown
}
