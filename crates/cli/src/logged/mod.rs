//! The side of `kernarg decode` that reads a HIP log: which launch, and which kernel.

mod find;

use std::io::{self, BufRead, BufReader, Read, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;
use kernarg_core::hip_log::{Launch, Log, Reader};
use kernarg_core::{limits, text};
use kernarg_render::hip_log as words;

use crate::failure::Failure;
use crate::output;
pub use find::choose;

#[derive(clap::Args)]
#[command(next_help_heading = "HIP logs")]
pub struct Options {
    /// The launch to decode, from 1. Without it, the last that is not the runtime's own, or the
    /// last that -k names
    #[arg(long, value_name = "N")]
    pub launch: Option<usize>,

    /// List every launch in the log, and decode none
    #[arg(long, conflicts_with = "launch")]
    pub launches: bool,
}

/// `name` is what messages call the log.
pub fn read(name: &str, stream: impl Read, wanted: Option<usize>) -> Result<Log, Failure> {
    feed(name, stream, Reader::new(wanted), |_| Ok(()))
}

/// Prints a line for each launch.
pub fn list(name: &str, stream: impl Read) -> Result<(), Failure> {
    let mut out = output::stdout();
    let mut print = |launches: Vec<Launch>| {
        launches.iter().try_for_each(|launch| writeln!(out, "{}", words::line(launch)))
    };
    let log = feed(name, stream, Reader::new(None), |reader| print(reader.take_settled()))?;
    if let Some(finding) = log.unread_lines() {
        output::warning(&finding.message);
    }
    print(log.launches).and_then(|()| out.flush()).map_err(Failure::Output)
}

fn feed(
    name: &str,
    stream: impl Read,
    mut reader: Reader,
    mut after_line: impl FnMut(&mut Reader) -> io::Result<()>,
) -> Result<Log, Failure> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
    let mut stream = BufReader::new(decoder.build(stream));
    let (mut bytes, mut number) = (Vec::new(), 1);
    loop {
        bytes.clear();
        let read = stream.by_ref().take(limits::LOG_LINE.max).read_until(b'\n', &mut bytes);
        if read.map_err(|error| Failure::of_input(name, error))? == 0 {
            return reader.finish().map_err(|error| Failure::of_input(name, error));
        }
        let (line, is_ended) = (String::from_utf8_lossy(&bytes), bytes.ends_with(b"\n"));
        // A progress bar's carriage returns start no line, unless the file has no other ends.
        let step = usize::from(!is_ended);
        for (index, part) in line.split('\r').enumerate() {
            number += step * usize::from(index > 0);
            let Some(part) = text::clean(part) else { continue };
            reader.line(number, &part).map_err(|error| Failure::of_input(name, error))?;
            after_line(&mut reader).map_err(Failure::Output)?;
        }
        number += usize::from(is_ended);
    }
}
