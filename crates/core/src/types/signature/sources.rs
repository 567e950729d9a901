//! The files that were read. Each has its own range of places, so a span tells its file.

use alloc::{string::String, sync::Arc, vec::Vec};

use super::Error;

/// Finds and reads the headers that source code includes.
pub trait Headers {
    /// The path of the header `name`, which is the same however it is reached. `beside` is the path
    /// of the file that includes it in quotes.
    fn find(&self, name: &str, beside: Option<&str>) -> Result<Option<String>, String>;

    /// The text at a path that [`find`](Self::find) gave.
    fn read(&self, path: &str) -> Result<String, String>;
}

/// For text that stands alone.
impl Headers for () {
    fn find(&self, _: &str, _: Option<&str>) -> Result<Option<String>, String> {
        Ok(None)
    }

    fn read(&self, path: &str) -> Result<String, String> {
        Err(path.into())
    }
}

/// A file of source code.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub path: String,
    pub text: String,
}

/// The first is the one that was given.
#[derive(Debug, Default)]
pub struct Sources(Vec<Placed>);

#[derive(Debug)]
struct Placed {
    file: Arc<SourceFile>,
    start: usize,
    line_starts: Vec<usize>,
}

impl Sources {
    /// Gives the place of its first byte.
    pub fn add(&mut self, path: &str, text: &str) -> u32 {
        let start = self.size();
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let file = SourceFile { path: path.into(), text: text.into() }.into();
        self.0.push(Placed { file, start, line_starts: ends.map(|at| start + at + 1).collect() });
        start as u32
    }

    pub fn size(&self) -> usize {
        self.0.last().map_or(0, |last| last.start + last.file.text.len() + 1)
    }

    fn index(&self, place: usize) -> usize {
        self.0.partition_point(|it| it.start <= place).saturating_sub(1)
    }

    pub fn is_in_header(&self, place: usize) -> bool {
        self.index(place) > 0
    }

    /// The path of its file, and its line from 1.
    pub fn locate(&self, place: usize) -> Option<(&str, usize)> {
        let placed = self.0.get(self.index(place))?;
        Some((&placed.file.path, 1 + placed.line_starts.partition_point(|&start| start <= place)))
    }

    /// Makes the span count in its own file.
    pub fn localise(&self, mut error: Error) -> Error {
        if let Some(placed) = self.0.get(self.index(error.span.start)).filter(|it| it.start > 0) {
            error.span =
                error.span.start - placed.start..error.span.end.saturating_sub(placed.start);
            error.header = Some(placed.file.clone());
        }
        error
    }
}
