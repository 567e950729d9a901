//! The two output streams. Every message is made safe here, since any may quote a file.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use anstyle::{AnsiColor, Style};
use kernarg_render::plain;

use crate::failure::Failure;
use crate::progress;

/// Standard output, for text with no colour in it.
pub fn stdout() -> BufWriter<Stdout> {
    let lock = io::stdout().lock();
    BufWriter::with_capacity(64 << 10, Stdout { is_terminal: lock.is_terminal(), lock })
}

pub fn print(result: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut out = stdout();
    out.write_all(result.as_ref()).and_then(|()| out.flush()).map_err(Failure::Output)
}

/// On a terminal, results take the place of the progress bar.
pub struct Stdout {
    lock: StdoutLock<'static>,
    is_terminal: bool,
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_terminal {
            progress::give_way();
        }
        self.lock.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.lock.flush()
    }
}

pub fn error(message: &str, details: &[String]) {
    say("error", AnsiColor::Red, message, details);
}

pub fn warning(message: &str) {
    say("warning", AnsiColor::Yellow, message, &[]);
}

pub fn note(message: &str, details: &[String]) {
    say("note", AnsiColor::Cyan, message, details);
}

fn say(label: &str, colour: AnsiColor, message: &str, details: &[String]) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let mut text = format!("{style}{label}:{style:#} {}\n", plain::safe(message));
    for line in details {
        text += &format!("  {}\n", plain::safe(line));
    }
    // With standard error closed there is nobody left to tell.
    let _ = progress::above(|| anstream::stderr().write_all(text.as_bytes()));
}
