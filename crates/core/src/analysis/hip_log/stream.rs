//! Feeds a log to its parser in pieces of any size, so that no file is held whole.

use alloc::{string::String, vec, vec::Vec};

use encoding_rs::{Decoder, UTF_8};

use super::{Error, Log, LogParser};
use crate::analysis::decode;
use crate::model::limits;
use crate::text;

/// What a file that may be a log turns out to be.
pub enum Contents {
    /// It has a launch.
    Log(Log),
    /// Its bytes, up to one past the limit on a dump.
    Other(Vec<u8>),
}

/// A log's bytes, on their way to a [`LogParser`].
pub struct LogStream {
    /// Has every line that has ended so far.
    pub parser: LogParser,
    decoder: Decoder,
    /// The line that has not ended yet, and its number.
    rest: String,
    number: usize,
    head: Vec<u8>,
}

impl LogStream {
    /// The bytes are UTF-8, or what their byte order mark says.
    pub fn new(parser: LogParser) -> Self {
        Self {
            parser,
            decoder: UTF_8.new_decoder(),
            rest: String::new(),
            number: 1,
            head: Vec::new(),
        }
    }

    /// Takes the next bytes.
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let room = (limits::DUMP_TEXT.max as usize + 1).saturating_sub(self.head.len());
        self.head.extend(&bytes[..room.min(bytes.len())]);
        let mut decoded =
            vec![0; self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(usize::MAX)];
        let (_, _, length, _) = self.decoder.decode_to_utf8(bytes, &mut decoded, false);
        for part in String::from_utf8_lossy(&decoded[..length]).split_inclusive('\n') {
            self.rest += part;
            if part.ends_with('\n') || self.rest.len() as u64 >= limits::LOG_LINE.max {
                self.end_line()?;
            }
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), Error> {
        let is_ended = self.rest.ends_with('\n');
        for (index, part) in self.rest.split('\r').enumerate() {
            // A progress bar's carriage returns start no line, unless the file has no other ends.
            self.number += usize::from(!is_ended && index > 0);
            text::clean(part).map(|part| self.parser.line(self.number, &part)).transpose()?;
        }
        self.number += usize::from(is_ended);
        self.rest.clear();
        Ok(())
    }

    /// Whether more bytes would change nothing: it is too long for a dump, and no text.
    pub fn is_settled(&self) -> bool {
        const SNIFFED: usize = 4096;
        self.head.len() as u64 > limits::DUMP_TEXT.max
            && text::decode(&self.head[..SNIFFED]).contains('\0')
    }

    /// After the last bytes.
    pub fn finish(mut self) -> Result<Contents, Error> {
        self.end_line()?;
        match self.parser.finish() {
            Ok(log) => Ok(Contents::Log(log)),
            Err(error) => {
                let text = text::decode(&self.head);
                // The debug agent's dump comes with the line of its fault.
                let is_log = (error != Error::NoLaunch || super::is_log(&text))
                    && !decode::is_agents_dump(&text);
                if is_log { Err(error) } else { Ok(Contents::Other(self.head)) }
            }
        }
    }
}
