//! Layouts as JSON, written as they are read. `docs/formats.md` describes the keys.

mod finding;
mod kernel;
mod text;

use std::io::{self, Write};

pub(crate) use kernarg_core::json::SCHEMA;
use kernarg_core::{Kernel, ObjectInfo, Problem};
use serde::Serialize;

pub(crate) use finding::FindingJson;
pub use kernel::Line;
pub(crate) use text::{indented, is_unprintable, write_value};

/// A whole document that holds one kernel.
pub fn of_kernel(index: usize, info: &ObjectInfo, kernel: &Kernel) -> String {
    let mut writer = Writer::new(Vec::new());
    let bytes = writer.object(index, info, None, [kernel]).and_then(|()| writer.finish());
    String::from_utf8_lossy(&bytes.expect("writing to memory cannot fail")).into_owned()
}

/// Writes one document, a kernel a line. Nothing is written before the first code object.
pub struct Writer<W> {
    out: W,
    started: bool,
}

impl<W: Write> Writer<W> {
    /// Nothing is written yet.
    pub fn new(out: W) -> Self {
        Self { out, started: false }
    }

    /// `index` is the code object's place among all in its file.
    pub fn object<'a>(
        &mut self,
        index: usize,
        info: &ObjectInfo,
        problem: Option<&Problem>,
        kernels: impl IntoIterator<Item = &'a Kernel>,
    ) -> io::Result<()> {
        self.object_of_lines(index, info, problem, kernels.into_iter().map(Line::new))
    }

    /// [`object`](Self::object), for kernels that are JSON already.
    pub fn object_of_lines(
        &mut self,
        index: usize,
        info: &ObjectInfo,
        problem: Option<&Problem>,
        kernels: impl IntoIterator<Item = Line>,
    ) -> io::Result<()> {
        if self.started {
            self.out.write_all(b",\n")?;
        }
        self.start()?;
        write!(self.out, "{{\"index\":{index}")?;
        self.entry("target", &info.target)?;
        self.entry("version", &info.version)?;
        self.entry("bundle_id", &info.bundle_id)?;
        if info.member.is_some() {
            self.entry("member", &info.member)?;
        }
        if info.offset > 0 {
            self.entry("offset", &info.offset)?;
        }
        if let Some(problem) = problem {
            self.entry("problem", &problem.to_string())?;
            if problem.is_damage() {
                self.entry("damaged", &true)?;
            }
        }
        self.out.write_all(b",\"kernels\":[")?;
        for (place, kernel) in kernels.into_iter().enumerate() {
            self.out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
            kernel.pieces().iter().try_for_each(|piece| self.out.write_all(piece))?;
        }
        self.out.write_all(b"]}")
    }

    /// Closes the document, and gives the stream back.
    pub fn finish(mut self) -> io::Result<W> {
        self.start()?;
        self.out.write_all(b"\n]}\n")?;
        Ok(self.out)
    }

    fn start(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.started, true) {
            return Ok(());
        }
        writeln!(self.out, "{{\"schema\":{SCHEMA},\"code_objects\":[")
    }

    fn entry(&mut self, key: &str, value: &impl Serialize) -> io::Result<()> {
        write!(self.out, ",\"{key}\":")?;
        write_value(&mut self.out, value)
    }
}
