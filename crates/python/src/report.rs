//! A result in the three forms that Python shows it in.

use std::io::{self, Write};

use kernarg::failure::Failure;
use kernarg_core::check::Counts;
use kernarg_core::decode::Decoded;
use kernarg_core::input::Outcome;
use kernarg_core::link::Side;
use kernarg_render::export::html;
use kernarg_render::findings::{self, Format};
use kernarg_render::host;
use pyo3::prelude::*;

#[pyclass(frozen, get_all, module = "kernarg._native")]
pub struct Report {
    json: String,
    text: String,
    html: String,
}

pub fn without_colours(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

pub fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    write(&mut bytes).map_err(Failure::Output)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

impl Report {
    /// `drawing` is the diagram with the values.
    pub fn of_values(side: &Side, decoded: &Decoded, drawing: String) -> Result<Self, Failure> {
        let findings: String = decoded.findings.iter().map(findings::in_full).collect();
        Ok(Self {
            json: written(|out| kernarg_render::decoded::write_json(out, side, decoded))?,
            text: without_colours(&(drawing + &findings)),
            html: html::of_kernel(side, Some(decoded)),
        })
    }
}

/// Writes the outcomes of a check as JSON, text and Markdown at once.
pub struct FindingsReport<W> {
    reports: [findings::Report<W>; 3],
    /// Host code that has findings, beside its kernel: as text and as HTML.
    diagrams: [String; 2],
}

impl FindingsReport<()> {
    /// `input` is what the findings call their input.
    pub fn of(
        input: &str,
        check: impl FnOnce(&mut FindingsReport<&mut Vec<u8>>) -> Result<Counts, Failure>,
    ) -> Result<Report, Failure> {
        let [mut json, mut text, mut markdown] = [const { Vec::new() }; 3];
        let forms = [
            (&mut json, Format::Json),
            (&mut text, Format::Text),
            (&mut markdown, Format::Markdown),
        ];
        let mut reports = forms.map(|(out, format)| findings::Report::new(out, format));
        for report in &mut reports {
            report.lists_notes = true;
            report.start_input(input).map_err(Failure::Output)?;
        }
        let mut all = FindingsReport { reports, diagrams: Default::default() };
        let counts = check(&mut all)?;
        let picture = all.finish(&counts).map_err(Failure::Output)?;
        let [json, text, markdown] =
            [&json, &text, &markdown].map(|it| String::from_utf8_lossy(it));
        Ok(Report {
            json: json.into(),
            text: without_colours(&text),
            html: html::of_markdown(&markdown) + &picture,
        })
    }
}

impl<W: Write> FindingsReport<W> {
    pub fn add(&mut self, outcome: Outcome) -> io::Result<()> {
        let mut reports = self.reports.iter_mut();
        match outcome {
            Outcome::Finding(subject, finding) => {
                reports.try_for_each(|report| report.add(&subject, finding.clone()))
            }
            Outcome::Compared(subject, kernel, comparison) => {
                if !comparison.findings.is_empty() {
                    let name = subject.kernel.map_or("", |(_, demangled)| &demangled.name);
                    let side = Side::new(kernel.clone(), subject.target.map(String::from));
                    let [text, picture] = &mut self.diagrams;
                    *text += &(host::both_diagrams(comparison, kernel, name) + "\n");
                    *picture += &html::of_host(&side, &comparison.host.sent);
                }
                reports.try_for_each(|report| report.add_comparison(&subject, kernel, comparison))
            }
        }
    }

    /// Gives the picture.
    fn finish(mut self, counts: &Counts) -> io::Result<String> {
        let [drawing, picture] = self.diagrams;
        let [_, text, _] = &mut self.reports;
        text.append(&drawing)?;
        self.reports.into_iter().try_for_each(|report| report.finish(counts))?;
        Ok(picture)
    }
}
