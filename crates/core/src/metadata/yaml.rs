//! YAML to MessagePack. Every scalar stays text, so an argument may be named `n` or `on`.

use alloc::{format, string::String, vec::Vec};

use rmp::Marker;
use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::{Cause, limits};

#[derive(Default)]
pub(crate) struct Document {
    pub msgpack: Vec<u8>,
    /// Where each value starts in `msgpack`, and its line in the text.
    lines: Vec<(usize, usize)>,
}

impl Document {
    /// Converts the documents of `text`, which starts on line `first_line` of its file.
    pub fn parse_all(text: &str, first_line: usize) -> Result<Vec<Self>, Cause> {
        let syntax = |line: usize, message: String| Cause::Syntax {
            line: first_line + line.max(1) - 1,
            message,
        };
        let mut documents = Vec::new();
        let (mut out, mut lines) = (Vec::new(), Vec::new());
        // For each open map or list: where its length goes, and how many values it has.
        let mut open: Vec<(usize, u32)> = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| {
                // The scanner looks ahead, and so meets a limit of its own first.
                if error.info() == "recursion limit exceeded" {
                    return limits::METADATA_NESTING.exceeded();
                }
                syntax(
                    error.marker().line(),
                    format!("the metadata is not valid YAML: {}", error.info()),
                )
            })?;
            if let Event::Scalar(.., Some(tag))
            | Event::SequenceStart(.., Some(tag))
            | Event::MappingStart(.., Some(tag)) = &event
            {
                // A `%TAG` directive stands for text that the parser copies for each use.
                limits::YAML_TAG.check((tag.handle.len() + tag.suffix.len()) as u64)?;
            }
            let (marker, payload) = match &event {
                Event::Scalar(text, ScalarStyle::Plain, ..) if matches!(&**text, "" | "~") => {
                    (Marker::Null, None)
                }
                Event::Scalar(text, ..) => (Marker::Str32, Some(text.as_bytes())),
                Event::SequenceStart(..) => (Marker::Array32, Some(&[][..])),
                Event::MappingStart(..) => (Marker::Map32, Some(&[][..])),
                Event::SequenceEnd | Event::MappingEnd => {
                    if let Some((at, values)) = open.pop() {
                        let len = if event == Event::MappingEnd { values / 2 } else { values };
                        out[at..at + 4].copy_from_slice(&len.to_be_bytes());
                    }
                    continue;
                }
                Event::Alias(_) => {
                    return Err(syntax(
                        span.start.line(),
                        "LLVM reads no YAML aliases; write the value out".into(),
                    ));
                }
                Event::DocumentEnd => {
                    let document = Self {
                        msgpack: core::mem::take(&mut out),
                        lines: core::mem::take(&mut lines),
                    };
                    documents
                        .extend((document.msgpack != [Marker::Null.to_u8()]).then_some(document));
                    continue;
                }
                _ => continue,
            };
            lines.push((out.len(), first_line + span.start.line().max(1) - 1));
            if let Some((_, values)) = open.last_mut() {
                *values += 1;
            }
            out.push(marker.to_u8());
            if matches!(marker, Marker::Array32 | Marker::Map32) {
                open.push((out.len(), 0));
                limits::METADATA_NESTING.check(open.len() as u64)?;
            }
            if let Some(payload) = payload {
                out.extend((payload.len() as u32).to_be_bytes());
                out.extend(payload);
            }
        }
        Ok(documents)
    }

    /// Starts a map, a list or a string of `len` parts.
    pub fn open(&mut self, marker: Marker, len: usize, line: usize) {
        self.lines.push((self.msgpack.len(), line));
        self.msgpack.push(marker.to_u8());
        self.msgpack.extend((len as u32).to_be_bytes());
    }

    pub fn text(&mut self, text: &str, line: usize) {
        self.open(Marker::Str32, text.len(), line);
        self.msgpack.extend(text.as_bytes());
    }

    /// Adds what follows a key on one line of YAML.
    pub fn value(&mut self, yaml: &str, line: usize) -> Result<(), Cause> {
        let is_plain = !yaml.starts_with(['"', '\'', '!', '[']);
        match if is_plain { None } else { Self::parse_all(yaml, line)?.pop() } {
            Some(parsed) => {
                self.lines.push((self.msgpack.len(), line));
                self.msgpack.extend(parsed.msgpack);
            }
            None => self.text(yaml, line),
        }
        Ok(())
    }

    /// Restates a fault found at `offset` of the MessagePack by its line in the text.
    pub fn by_line(&self, offset: u64, cause: Cause) -> Cause {
        let Cause::Malformed(message) = cause else { return cause };
        let before = self.lines.partition_point(|&(start, _)| start as u64 <= offset);
        Cause::Syntax { line: self.lines[..before].last().map_or(0, |&(_, line)| line), message }
    }
}
