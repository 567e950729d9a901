//! A list of kernels, one a line: as text, JSON or CSV.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::io::{self, Write};
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use kernarg_core::names::Demangled;
use kernarg_core::{GapKind, Kernel, ObjectInfo, check};
use serde::Serialize;

use crate::escape::{plain, spreadsheet};
use crate::reports::json::{SCHEMA, write_value};
use crate::words::describe;

/// How a list is written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// Columns to read.
    #[default]
    Text,
    /// One document, a kernel a line.
    Json,
    /// With a heading.
    Csv,
}

/// What a list shows.
#[derive(Clone, Copy, Default)]
pub struct Columns {
    /// How it is written.
    pub format: Format,
    /// Whether padding is counted, with what reordering would save.
    pub has_padding: bool,
    /// Whether there is a column for a field's offset.
    pub has_field: bool,
    /// Whether demangled names go without template arguments and parameters.
    pub is_short: bool,
}

/// What a list needs of a kernel.
pub struct Row {
    /// The metadata's own name.
    pub name: Arc<str>,
    /// As people read it.
    pub demangled: Arc<Demangled>,
    /// Of the segment.
    pub size: u32,
    /// Its bytes of padding, if they were counted.
    pub padding: u32,
    /// Where it lists the field that was asked for.
    pub field_offset: Option<u32>,
    reordering_saves: u32,
    arguments: usize,
    has_hostcall: bool,
}

impl Row {
    /// Any thread can make one.
    pub fn new(
        Kernel { name, layout, .. }: &Kernel,
        demangled: Arc<Demangled>,
        field_offset: Option<u32>,
        columns: Columns,
    ) -> Self {
        let counted = Some(layout).filter(|_| columns.has_padding);
        let gaps = counted.into_iter().flat_map(|layout| layout.gaps());
        Self {
            name: name.as_str().into(),
            demangled,
            size: layout.size(),
            padding: gaps.filter(|gap| gap.kind == GapKind::Padding).map(|gap| gap.size).sum(),
            field_offset,
            reordering_saves: counted.map_or(0, check::saved_by_reordering),
            arguments: layout.explicit_args().count(),
            has_hostcall: layout.lists_hostcall(),
        }
    }
}

/// One kernel as a plain list has it, with its line break.
pub fn line(object: usize, info: &ObjectInfo, kernel: &Kernel, name: &Arc<Demangled>) -> String {
    let columns = Columns::default();
    let mut line = Vec::new();
    let row = Row::new(kernel, name.clone(), None, columns);
    write_text(&mut line, (object, info), &row, columns, &mut SafeNames::default())
        .expect("writing to memory cannot fail");
    String::from_utf8_lossy(&line).into()
}

/// The demangled names that need no escaping, by their addresses, which a `Weak` keeps from being
/// used again. A library repeats each for every target.
#[derive(Default)]
struct SafeNames(HashMap<usize, Weak<Demangled>>);

impl SafeNames {
    fn write(&mut self, out: &mut impl Write, name: &Arc<Demangled>) -> io::Result<()> {
        if let Entry::Vacant(place) = self.0.entry(Arc::as_ptr(name).addr()) {
            let mut parts = name.params.iter().flatten().chain([&name.name]);
            if parts.any(|part| matches!(plain::safe(part), Cow::Owned(_))) {
                return write!(out, "{}", plain::Safe(name));
            }
            place.insert(Arc::downgrade(name));
        }
        write!(out, "{name}")
    }
}

/// Piece by piece, since a library has gigabytes of names.
fn write_text(
    out: &mut impl Write,
    (object, info): (usize, &ObjectInfo),
    row: &Row,
    columns: Columns,
    safe_names: &mut SafeNames,
) -> io::Result<()> {
    write!(
        out,
        "{object:>3}  {:<14} v{} {:>5} B {:>3} {}  ",
        plain::safe(info.target_name()),
        info.version.map_or("?".into(), |version| version.to_string()),
        row.size,
        row.arguments,
        if row.arguments == 1 { "arg " } else { "args" },
    )?;
    if columns.has_padding {
        write!(out, "{:>4} B padding  ", row.padding)?;
    }
    if columns.has_field {
        write!(out, "at {:<5} ", row.field_offset.map_or("-".into(), |at| at.to_string()))?;
    }
    if columns.is_short {
        write!(out, "{}", plain::safe(&describe::family(&row.demangled)))?;
    } else {
        write!(out, "{}", plain::safe(&row.name))?;
        if row.demangled.name != *row.name {
            out.write_all(b"  ")?;
            safe_names.write(out, &row.demangled)?;
        }
    }
    if let Some(member) = &info.member {
        write!(out, "  in {}", plain::safe(member))?;
    }
    writeln!(out)
}

const HEADING: &str = "object,target,version,kernarg_size,arguments,padding,reordering_saves,\
    hostcall,name,demangled,member";

/// In the order of [`HEADING`].
#[derive(Serialize)]
struct Record<'a> {
    object: usize,
    target: Option<Cow<'a, str>>,
    version: Option<u8>,
    kernarg_size: u32,
    arguments: usize,
    padding: u32,
    reordering_saves: u32,
    hostcall: bool,
    name: Cow<'a, str>,
    demangled: String,
    member: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field_offset: Option<Option<u32>>,
}

/// Writes a list while it is read. Nothing is written before the first row or the end.
pub struct Writer<W> {
    out: W,
    columns: Columns,
    has_started: bool,
    safe_names: SafeNames,
}

impl<W: Write> Writer<W> {
    /// Nothing is written yet.
    pub fn new(out: W, columns: Columns) -> Self {
        Self { out, columns, has_started: false, safe_names: SafeNames::default() }
    }

    /// `object` is the code object's place in its input.
    pub fn row(&mut self, object: usize, info: &ObjectInfo, row: &Row) -> io::Result<()> {
        let is_first = self.start()?;
        match self.columns.format {
            Format::Text => {
                write_text(&mut self.out, (object, info), row, self.columns, &mut self.safe_names)
            }
            Format::Json => {
                let record = self.record(object, info, row, |text| text.into());
                self.out.write_all(if is_first { b"\n" } else { b",\n" })?;
                write_value(&mut self.out, &record)
            }
            Format::Csv => {
                let mut line = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
                line.serialize(self.record(object, info, row, spreadsheet::text))?;
                self.out.write_all(&line.into_inner().map_err(|error| error.into_error())?)
            }
        }
    }

    /// Closes the list.
    pub fn finish(mut self) -> io::Result<()> {
        self.start()?;
        if self.columns.format == Format::Json {
            self.out.write_all(b"\n]}\n")?;
        }
        self.out.flush()
    }

    /// Whether this was the start.
    fn start(&mut self) -> io::Result<bool> {
        if std::mem::replace(&mut self.has_started, true) {
            return Ok(false);
        }
        let field = if self.columns.has_field { ",field_offset" } else { "" };
        match self.columns.format {
            Format::Text => {}
            Format::Json => write!(self.out, "{{\"schema\":{SCHEMA},\"kernels\":[")?,
            Format::Csv => writeln!(self.out, "{HEADING}{field}")?,
        }
        Ok(true)
    }

    fn record<'a>(
        &self,
        object: usize,
        info: &'a ObjectInfo,
        row: &'a Row,
        escape: fn(&str) -> Cow<str>,
    ) -> Record<'a> {
        let demangled = match self.columns.is_short {
            true => describe::family(&row.demangled),
            false => row.demangled.to_string(),
        };
        Record {
            object,
            target: info.target.as_deref().map(escape),
            version: info.version,
            kernarg_size: row.size,
            arguments: row.arguments,
            padding: row.padding,
            reordering_saves: row.reordering_saves,
            hostcall: row.has_hostcall,
            name: escape(&row.name),
            demangled: escape(&demangled).into_owned(),
            member: info.member.as_deref().map(escape),
            field_offset: self.columns.has_field.then_some(row.field_offset),
        }
    }
}
