//! YAML to MessagePack. Every scalar stays text, so an argument may be named `n` or `on`.

use alloc::{format, string::String, vec::Vec};
use core::cell::Cell;

use rmp::Marker;
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, Span};

use super::room::Room;
use crate::model::{Cause, limits};

#[derive(Default)]
pub(crate) struct Document {
    pub msgpack: Vec<u8>,
    /// Where the first value of each line starts in `msgpack`, and that line's number.
    lines: Vec<(u32, u32)>,
}

impl Document {
    /// Converts the documents of `text`, which starts on line `first_line` of its file.
    pub fn parse_all(text: &str, first_line: usize, room: &mut Room) -> Result<Vec<Self>, Cause> {
        if text.len() as u64 <= limits::YAML_LOOKAHEAD.max {
            return Self::of_events(&mut Parser::new_from_str(text), first_line, room);
        }
        // The text ends early for a parser that has read too far without giving an event.
        let ahead = Cell::new(0);
        let is_near = || ahead.get() <= limits::YAML_LOOKAHEAD.max;
        let characters = text.chars().take_while(|_| {
            ahead.update(|count| count + 1);
            is_near()
        });
        let mut events = Parser::new_from_iter(characters).take_while(|_| {
            if is_near() {
                ahead.set(0);
            }
            is_near()
        });
        let documents = Self::of_events(&mut events, first_line, room);
        limits::YAML_LOOKAHEAD.check(ahead.get()).and(documents)
    }

    fn of_events(
        events: &mut dyn Iterator<Item = Result<(Event, Span), ScanError>>,
        first_line: usize,
        room: &mut Room,
    ) -> Result<Vec<Self>, Cause> {
        /// How deep their maps lie, below the document's map and the lists.
        const KERNEL_DEPTH: usize = 3;
        const ARG_DEPTH: usize = 5;
        let syntax = |line: usize, message: String| Cause::Syntax {
            line: first_line + line.max(1) - 1,
            message,
        };
        let mut documents = Vec::new();
        let mut out = Self::default();
        // For each open map or list: where its length goes, and how many values it has.
        let mut open: Vec<(usize, u32)> = Vec::new();
        for event in events {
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
                        out.msgpack[at..at + 4].copy_from_slice(&len.to_be_bytes());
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
                    let document = core::mem::take(&mut out);
                    if document.msgpack != [Marker::Null.to_u8()] {
                        room.take(4 * size_of::<Self>());
                        documents.push(document);
                    }
                    continue;
                }
                _ => continue,
            };
            room.take(payload.map_or(0, <[u8]>::len));
            room.check()?;
            out.mark(first_line + span.start.line().max(1) - 1);
            if let Some((_, values)) = open.last_mut() {
                *values += 1;
            }
            out.msgpack.push(marker.to_u8());
            if matches!(marker, Marker::Array32 | Marker::Map32) {
                open.push((out.msgpack.len(), 0));
                limits::METADATA_NESTING.check(open.len() as u64)?;
                match (marker, open.len()) {
                    (Marker::Map32, KERNEL_DEPTH) => room.kernels += 1,
                    (Marker::Map32, ARG_DEPTH) => room.args += 1,
                    _ => {}
                }
            }
            if let Some(payload) = payload {
                out.msgpack.extend((payload.len() as u32).to_be_bytes());
                out.msgpack.extend(payload);
            }
        }
        Ok(documents)
    }

    fn mark(&mut self, line: usize) {
        if self.lines.last().is_none_or(|&(_, last)| last != line as u32) {
            self.lines.push((self.msgpack.len() as u32, line as u32));
        }
    }

    /// Puts `start` before what it has. The larger part stays in its own memory.
    pub fn prepend(&mut self, start: Self) {
        self.lines.iter_mut().for_each(|(offset, _)| *offset += start.msgpack.len() as u32);
        self.lines.splice(..0, start.lines);
        self.msgpack.splice(..0, start.msgpack);
    }

    pub fn append(&mut self, rest: Self) {
        let shift = self.msgpack.len() as u32;
        self.lines.extend(rest.lines.into_iter().map(|(offset, line)| (offset + shift, line)));
        self.msgpack.extend(rest.msgpack);
    }

    /// Starts a map, a list or a string of `len` parts.
    pub fn open(&mut self, marker: Marker, len: usize, line: usize) {
        self.mark(line);
        self.msgpack.push(marker.to_u8());
        self.msgpack.extend((len as u32).to_be_bytes());
    }

    pub fn text(&mut self, text: &str, line: usize) {
        self.open(Marker::Str32, text.len(), line);
        self.msgpack.extend(text.as_bytes());
    }

    /// Adds what follows a key on one line of YAML.
    pub fn value(&mut self, yaml: &str, line: usize, room: &mut Room) -> Result<(), Cause> {
        let is_plain = !yaml.starts_with(['"', '\'', '!', '[']);
        match if is_plain { None } else { Self::parse_all(yaml, line, room)?.pop() } {
            Some(parsed) => {
                self.mark(line);
                self.msgpack.extend(parsed.msgpack);
            }
            None => self.text(yaml, line),
        }
        Ok(())
    }

    /// Restates a fault found at `offset` of the MessagePack by its line in the text.
    pub fn by_line(&self, offset: u64, cause: Cause) -> Cause {
        let Cause::Malformed(message) = cause else { return cause };
        let before = self.lines.partition_point(|&(start, _)| u64::from(start) <= offset);
        Cause::Syntax {
            line: self.lines[..before].last().map_or(0, |&(_, line)| line as usize),
            message,
        }
    }
}
