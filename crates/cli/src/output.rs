//! The two output streams. Every message is made safe here, since any may quote a file.

use std::cell::RefCell;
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

/// A message, with each of its details on an indented line.
pub fn with_details(message: &str, details: &[String]) -> String {
    let lines = details.iter().map(|line| format!("\n  {}", plain::safe(line)));
    plain::safe(message).into_owned() + &lines.collect::<String>()
}

thread_local! {
    static COLLECTED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Runs `work`, and gives its warnings and notes instead of printing them.
pub fn collect<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    let outer = COLLECTED.replace(Some(Vec::new()));
    let outcome = work();
    (outcome, COLLECTED.replace(outer).unwrap_or_default())
}

pub fn is_collecting() -> bool {
    COLLECTED.with_borrow(Option::is_some)
}

fn say(label: &str, colour: AnsiColor, message: &str, details: &[String]) {
    let text = with_details(message, details);
    if is_collecting() {
        return COLLECTED.with_borrow_mut(|all| all.get_or_insert_default().push(text));
    }
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let text = format!("{style}{label}:{style:#} {text}\n");
    // With standard error closed there is nobody left to tell.
    let _ = progress::above(|| anstream::stderr().write_all(text.as_bytes()));
}

/// Drops what nobody reads any more: a gate must fail even when `head` has had enough.
pub struct PastClosedPipe<W>(pub W);

fn unless_closed<T>(outcome: io::Result<T>, instead: T) -> io::Result<T> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(instead),
        outcome => outcome,
    }
}

impl<W: Write> Write for PastClosedPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

/// Standard output for a command whose exit code is a verdict. It keeps or strips colours.
pub fn for_verdict() -> impl Write {
    BufWriter::with_capacity(64 << 10, PastClosedPipe(anstream::stdout().lock()))
}
