//! Any number of xz streams in a row.

use lzma_rust2::{Action, Error, Status, XzStream};

use super::{Codec, Feed, Fetch};
use crate::model::{Cause, limits};

pub(crate) const MAGIC: &[u8] = b"\xfd7zXZ\0";
/// The largest window, and room for the decoder's own tables.
const MEMORY_KIB: u32 = (limits::COMPRESSION_WINDOW.max >> 10) as u32 + 1024;

/// The stream that is being read, unless one has just ended.
#[derive(Default)]
pub(super) struct Streams(Option<XzStream>);

impl Streams {
    pub fn read(
        &mut self,
        feed: &mut Feed,
        fetch: Fetch,
        output: &mut [u8],
    ) -> Result<usize, Cause> {
        while self.0.is_some() || feed.has_another(fetch, Codec::Xz)? {
            let stream = self.0.get_or_insert_with(|| XzStream::new_mem_limit(false, MEMORY_KIB));
            let step = stream.process(feed.peek(fetch, 1)?, output, Action::Run);
            let step = step.map_err(|error| explain(error, stream))?;
            feed.consume(step.bytes_consumed);
            if step.status == Status::StreamEnd {
                self.0 = None;
            } else if step.bytes_consumed + step.bytes_produced == 0 {
                return Err(Codec::Xz.cut_off(feed.fetched()));
            }
            if step.bytes_produced > 0 {
                return Ok(step.bytes_produced);
            }
        }
        Ok(0)
    }
}

fn explain(error: Error, stream: &XzStream) -> Cause {
    match error {
        _ if stream.memory_usage() > Some(MEMORY_KIB) => limits::COMPRESSION_WINDOW.exceeded(),
        Error::OutOfMemory(_) => Cause::OutOfMemory,
        Error::InvalidData(reason)
        | Error::InvalidInput(reason)
        | Error::Unsupported(reason)
        | Error::Other(reason) => Codec::Xz.invalid(reason),
        Error::Eof | Error::Interrupted | Error::WriteZero(_) => {
            Codec::Xz.invalid("a part of it ends early")
        }
    }
}
