//! The report on any number of inputs, written while they are read.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use anstyle::Style;
use kernarg_core::Kernel;
use kernarg_core::check::{Code, Counts, Finding, Severity};
use kernarg_core::host::HostComparison;
use kernarg_core::input::Subject;

use super::groups::{Group, Groups};
use super::{heading, indented, json, label, markdown_heading};
use crate::escape::markdown;
use crate::escape::plain::{COLUMNS, count, safe, thousands, wrap};
use crate::reports::host;

/// How a report is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// With ANSI colours, for the caller to keep or strip.
    Text,
    /// Every finding, notes and repeats included.
    Json,
    /// A review comment.
    Markdown,
}

/// The findings of any number of inputs, written while they are read.
pub struct Report<W> {
    out: W,
    format: Format,
    /// Whether notes are written out like other findings, not just counted.
    pub lists_notes: bool,
    input: String,
    groups: Groups,
    has_findings: bool,
    host: Vec<json::HostJson>,
    /// The verdicts on host code that were written.
    verdicts: HashSet<String>,
    refused: Vec<String>,
}

impl<W: Write> Report<W> {
    /// Nothing is written yet.
    pub fn new(out: W, format: Format) -> Self {
        Self {
            out,
            format,
            lists_notes: false,
            input: String::new(),
            groups: Groups::default(),
            has_findings: false,
            host: Vec::new(),
            verdicts: HashSet::new(),
            refused: Vec::new(),
        }
    }

    /// Names the input that later findings are in.
    pub fn start_input(&mut self, name: &str) -> io::Result<()> {
        self.write_groups()?;
        self.input = name.into();
        Ok(())
    }

    /// Names an input that was not checked, so that the counts do not pass for a verdict on it.
    pub fn add_refused(&mut self, name: &str) {
        self.refused.push(name.into());
    }

    /// Writes a finding, or keeps it to be grouped with its repeats.
    pub fn add(&mut self, subject: &Subject, finding: Finding) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_findings, true);
        if self.format == Format::Json {
            json::entry(&mut self.out, is_first, &self.input, subject, &finding)?;
        } else if self.lists_notes || finding.severity() > Severity::Note {
            let message = match subject.launches {
                Some((first, count)) => format!(
                    "{}. {}",
                    crate::words::trace::occurrences(first, count),
                    finding.message
                ),
                None => finding.message.clone(),
            };
            self.groups
                .add(subject, Finding::new(finding.code, finding.bytes, finding.title, message));
        }
        if self.groups.is_full() { self.write_groups() } else { Ok(()) }
    }

    /// Says at once how host code compares with a kernel, so that it stands before the findings.
    pub fn add_comparison(
        &mut self,
        subject: &Subject,
        kernel: &Kernel,
        comparison: &HostComparison,
    ) -> io::Result<()> {
        let name = subject.kernel.map_or("", |(_, demangled)| &demangled.name);
        let text = match self.format {
            Format::Json => {
                self.host.push(json::HostJson::new(subject, comparison));
                return Ok(());
            }
            Format::Text => host::heading(comparison, kernel, name),
            Format::Markdown => format!(
                "{}: {}\n",
                markdown::code(&crate::escape::plain::fit_middle(name, 120)),
                markdown::text(&host::verdict(comparison, kernel))
            ),
        };
        if self.verdicts.insert(text.clone()) {
            writeln!(self.out, "{text}")?;
        }
        Ok(())
    }

    /// Writes the findings so far, then `text`, which is already in the report's format.
    pub fn append(&mut self, text: &str) -> io::Result<()> {
        self.write_groups()?;
        self.out.write_all(text.as_bytes())
    }

    /// Ends with the counts. If nothing was checked, nothing is written.
    pub fn finish(mut self, counts: &Counts) -> io::Result<()> {
        self.write_groups()?;
        match self.format {
            _ if counts.objects == 0 && counts.kernels == 0 => {}
            Format::Json => json::end(&mut self.out, counts, &self.host, &self.refused)?,
            _ => {
                let before = self.note_summary(counts) + &self.not_run(counts) + &self.refusals();
                writeln!(self.out, "{before}{}", totals(counts))?
            }
        }
        self.out.flush()
    }

    /// A paragraph for each number of kernels on which some checks could not run.
    fn not_run(&self, counts: &Counts) -> String {
        let mut by_kernels = BTreeMap::<_, Vec<_>>::new();
        for (code, &kernels) in &counts.not_run {
            by_kernels.entry(kernels).or_default().push(code.name());
        }
        let paragraph = |(&kernels, codes): (_, &Vec<_>)| {
            let text = format!(
                "Could not run in full on {}: {}.",
                count(kernels, "kernel"),
                codes.join(", ")
            );
            match self.format {
                Format::Markdown => text + "\n\n",
                _ => wrap(&text, COLUMNS).map(|line| format!("{line}\n")).collect(),
            }
        };
        by_kernels.iter().rev().map(paragraph).collect()
    }

    fn refusals(&self) -> String {
        let line = |name: &String| match self.format {
            Format::Markdown => format!("**Not checked:** {}\n\n", markdown::code(name)),
            _ => format!("Not checked: {}\n", safe(name)),
        };
        self.refused.iter().map(line).collect()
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

    fn note_summary(&self, counts: &Counts) -> String {
        let line = |(code, number): (Code, usize)| {
            let noun = if code == Code::NoMetadata { "code object" } else { "kernel" };
            let summary = format!("{}: {}", count(number, noun), code.about());
            match self.format {
                Format::Markdown => format!("- **note** `{}`: {summary}\n", code.name()),
                _ => format!("{} {summary}\n", label(code).0),
            }
        };
        let lines: String = counts.codes(Severity::Note).map(line).collect();
        match self.format {
            _ if self.lists_notes || lines.is_empty() => String::new(),
            Format::Markdown => lines + "\n",
            _ => lines + "  Add --notes to list them.\n\n",
        }
    }
}

fn totals(counts: &Counts) -> String {
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| count(counts.of(severity), severity.name()));
    let allowed = match counts.allowed {
        0 => String::new(),
        allowed => format!(", {} allowed", thousands(allowed)),
    };
    let kernels = count(counts.kernels, "kernel");
    let objects = count(counts.objects, "code object");
    format!("{kernels} in {objects}: {errors}, {warnings}, {notes}{allowed}.")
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
