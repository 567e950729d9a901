//! A file with no kernels may be a log, a dump or source code.

use std::ops::ControlFlow;

use kernarg_core::hip_log::{Contents, LogParser, LogStream};
use kernarg_core::{Source, host, input, limits};

use super::protocol::Report;

/// `reason` says why it is no binary.
pub fn read(file: &impl Source, reason: String) -> Report {
    match contents(file) {
        Ok(Contents::Log(log)) => Report::Log(log),
        Ok(Contents::Other(bytes))
            if bytes.len() as u64 > limits::DUMP_TEXT.max || host::is_binary(&bytes) =>
        {
            Report::Done(Err(reason))
        }
        Ok(Contents::Other(bytes)) => Report::Unclaimed { reason, bytes },
        Err(cause) => Report::Done(Err(cause)),
    }
}

fn contents(file: &impl Source) -> Result<Contents, String> {
    let (mut log, mut fed, mut start) = (LogStream::new(LogParser::new(None)), Ok(()), 0);
    let mut read = |buffer: &mut [u8]| {
        let piece = file.read(start, (file.size() - start).min(buffer.len() as u64) as usize)?;
        buffer[..piece.len()].copy_from_slice(&piece);
        start += piece.len() as u64;
        Ok(piece.len())
    };
    let expanded = input::expand_stream(&mut read, &mut |bytes| {
        fed = log.push(bytes);
        if fed.is_err() || log.is_settled() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    expanded.map_err(|cause| cause.to_string())?;
    fed.and_then(|()| log.finish()).map_err(|error| error.to_string())
}
