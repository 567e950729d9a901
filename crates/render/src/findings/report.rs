//! The report on any number of inputs, written while they are read.

use std::io::{self, Write};

use anstyle::Style;
use kernarg_core::check::{Code, Finding, Severity};
use kernarg_core::names::Demangled;

use super::groups::{Group, Groups};
use super::{Counts, heading, indented, json, label, markdown_heading};
use crate::markdown;
use crate::plain::count;
use crate::text::COLUMNS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// With ANSI colours, for the caller to keep or strip.
    Text,
    /// Every finding, notes and repeats included.
    Json,
    Markdown,
}

/// What a finding is about.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// The code object's place among all in its input.
    pub object: usize,
    /// The member of a folder or archive that holds the code object.
    pub member: Option<&'a str>,
    pub target: Option<&'a str>,
    /// The metadata's name, and that name demangled.
    pub kernel: Option<(&'a str, &'a Demangled)>,
}

pub struct Report<W> {
    out: W,
    format: Format,
    /// Whether notes are written out like other findings, not just counted.
    pub lists_notes: bool,
    pub allowed: Vec<Code>,
    input: String,
    groups: Groups,
    counts: Counts,
}

impl<W: Write> Report<W> {
    pub fn new(out: W, format: Format) -> Self {
        let (allowed, input, groups, counts) = Default::default();
        Self { out, format, lists_notes: false, allowed, input, groups, counts }
    }

    /// Names the input that later findings are in.
    pub fn start_input(&mut self, name: &str) -> io::Result<()> {
        self.write_groups()?;
        self.input = name.into();
        Ok(())
    }

    /// Counts a code object, or one of its kernels, as checked.
    pub fn add(
        &mut self,
        place: &Place,
        findings: impl IntoIterator<Item = Finding>,
    ) -> io::Result<()> {
        match place.kernel {
            Some(_) => self.counts.kernels += 1,
            None => self.counts.objects += 1,
        }
        for finding in findings {
            if self.allowed.contains(&finding.code) {
                self.counts.allowed += 1;
                continue;
            }
            let is_first = self.counts.by_code.is_empty();
            *self.counts.by_code.entry(finding.code).or_default() += 1;
            if self.format == Format::Json {
                json::entry(&mut self.out, is_first, &self.input, place, &finding)?;
            } else if self.lists_notes || finding.severity() > Severity::Note {
                self.groups.add(place, finding);
            }
        }
        if self.groups.is_full() { self.write_groups() } else { Ok(()) }
    }

    /// Writes the findings so far, then `text`, which is already in the report's format.
    pub fn append(&mut self, text: &str) -> io::Result<()> {
        self.write_groups()?;
        self.out.write_all(text.as_bytes())
    }

    /// Ends with the counts. If nothing was checked, nothing is written.
    pub fn finish(mut self) -> io::Result<Counts> {
        self.write_groups()?;
        match self.format {
            _ if self.counts.objects == 0 && self.counts.kernels == 0 => {}
            Format::Json => json::end(&mut self.out, &self.counts)?,
            _ => writeln!(self.out, "{}{}", self.note_summary(), self.counts.sentence())?,
        }
        self.out.flush().map(|()| self.counts)
    }

    fn write_groups(&mut self) -> io::Result<()> {
        for (finding, group) in self.groups.take() {
            let block = match self.format {
                Format::Markdown => markdown_block(&finding, &group, &self.input),
                _ => text_block(&finding, &group, &self.input),
            };
            writeln!(self.out, "{block}")?;
        }
        self.out.flush()
    }

    fn note_summary(&self) -> String {
        let line = |(code, number): (Code, usize)| {
            let noun = if code == Code::NoMetadata { "code object" } else { "kernel" };
            let summary = format!("{}: {}", count(number, noun), code.about());
            match self.format {
                Format::Markdown => format!("- **note** `{}`: {summary}\n", code.name()),
                _ => format!("{} {summary}\n", label(code).0),
            }
        };
        let lines: String = self.counts.codes(Severity::Note).map(line).collect();
        match self.format {
            _ if self.lists_notes || lines.is_empty() => String::new(),
            Format::Markdown => lines + "\n",
            _ => lines + "  Add --notes to list them.\n\n",
        }
    }
}

fn text_block(finding: &Finding, group: &Group, input: &str) -> String {
    let mut block = heading(finding);
    for subject in group.subjects(COLUMNS - 9, |name| format!("kernel {name}")) {
        block += &indented(&subject, Style::new().bold());
    }
    block += &indented(&group.origin(input), Style::new().dimmed());
    block + &indented(&finding.message, Style::new())
}

fn markdown_block(finding: &Finding, group: &Group, input: &str) -> String {
    format!(
        "- {}\n\n  {} {}\n\n  {}\n",
        markdown_heading(finding),
        group.subjects(160, markdown::code).join(", "),
        markdown::text(&group.origin(input)),
        markdown::text(&finding.message),
    )
}
