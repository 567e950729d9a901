//! The side of `kernarg decode` that reads a HIP log: which launch, and which kernel.

mod find;

use std::io::{self, Read, Write};
use std::ops::ControlFlow;

use kernarg_core::hip_log::{self, Contents, Launch, LogParser, LogStream};
use kernarg_core::{Cause, input};
use kernarg_render::{hip_log as words, launches};

use crate::failure::Failure;
use crate::output;
pub use find::choose;

#[derive(clap::Args)]
#[command(next_help_heading = "Logs and traces")]
pub struct Options {
    /// The launch to decode, from 1. Without it, the one before a failure, else the last that is
    /// not the runtime's own. With -k, only those of that kernel count
    #[arg(long, value_name = "N", conflicts_with = "raw")]
    pub launch: Option<usize>,

    /// List every launch, and decode none
    #[arg(long, conflicts_with_all = ["launch", "raw"])]
    pub launches: bool,
}

/// `name` is what messages call the log.
pub fn read(name: &str, stream: impl Read, wanted: Option<usize>) -> Result<Contents, Failure> {
    feed(name, stream, LogParser::new(wanted), |_| Ok(()))
}

/// Prints a line for each launch.
pub fn list(name: &str, stream: impl Read, as_json: bool) -> Result<(), Failure> {
    let mut out = output::stdout();
    let mut json = as_json.then(launches::List::default);
    let mut print = |all: Vec<Launch>| {
        all.iter().try_for_each(|launch| match &mut json {
            Some(list) => list.add(&mut out, &launches::of_log(launch)),
            None => writeln!(out, "{}", words::line(launch)),
        })
    };
    let Contents::Log(log) =
        feed(name, stream, LogParser::new(None), |reader| print(reader.take_settled()))?
    else {
        return Err(Failure::of_input(name, hip_log::Error::NoLaunch));
    };
    if let Some(finding) = log.unread_lines() {
        output::warning(&finding.message);
    }
    print(log.launches)
        .and_then(|()| json.map_or(Ok(()), |list| list.finish(&mut out)))
        .and_then(|()| out.flush())
        .map_err(Failure::Output)
}

fn feed(
    name: &str,
    mut stream: impl Read,
    parser: LogParser,
    mut after_piece: impl FnMut(&mut LogParser) -> io::Result<()>,
) -> Result<Contents, Failure> {
    // So small that it holds fewer launches than the parser keeps.
    const PIECE: usize = 4096;
    let (mut log, mut fed) = (LogStream::new(parser), Ok(()));
    let mut read = |buffer: &mut [u8]| {
        stream.read(buffer).map_err(|error| Cause::Io(format!("{error}. Check the path")))
    };
    let expanded = input::expand_stream(&mut read, &mut |bytes| {
        fed = bytes.chunks(PIECE).try_for_each(|piece| {
            log.push(piece).map_err(|error| Failure::of_input(name, error))?;
            after_piece(&mut log.parser).map_err(Failure::Output)
        });
        if fed.is_err() || log.is_settled() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    fed.and(expanded.map_err(|cause| Failure::of_input(name, cause)))?;
    log.finish().map_err(|error| Failure::of_input(name, error))
}
