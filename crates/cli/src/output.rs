//! The two output streams. Every message is made safe here, since any may quote a file.

use std::io::{self, BufWriter, StdoutLock, Write};

use anstyle::{AnsiColor, Style};
use kernarg_render::plain;

/// Standard output, for text with no colour in it.
pub fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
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
    let _ = anstream::stderr().write_all(text.as_bytes());
}
