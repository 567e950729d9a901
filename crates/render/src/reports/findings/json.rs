//! Findings as JSON, one a line. `docs/formats.md` describes the keys.

use std::io::{self, Write};

use kernarg_core::check::{Counts, Finding, Severity};
use kernarg_core::host::HostComparison;
use kernarg_core::input::Subject;
use kernarg_core::json::SCHEMA;
use serde::Serialize;

use crate::reports::json::{FindingJson, write_value};

#[derive(Serialize)]
struct LocatedJson<'a> {
    #[serde(flatten)]
    finding: FindingJson<'a>,
    input: &'a str,
    object: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    launch: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    launches: Option<u64>,
}

fn opening() -> String {
    format!("{{\"schema\":{SCHEMA},\"findings\":[")
}

pub fn entry(
    out: &mut impl Write,
    is_first: bool,
    input: &str,
    subject: &Subject,
    finding: &Finding,
) -> io::Result<()> {
    writeln!(out, "{}", if is_first { opening() } else { ",".into() })?;
    let kernel = subject.kernel.map(|(mangled, _)| mangled);
    let entry = LocatedJson {
        finding: FindingJson::new(finding, subject.target, kernel),
        input,
        object: subject.object,
        member: subject.member,
        launch: subject.launches.map(|(first, _)| first),
        launches: subject.launches.map(|(_, count)| count),
    };
    write_value(out, &entry)
}

/// An item of `host`.
#[derive(Serialize)]
pub struct HostJson {
    kernel: String,
    target: Option<String>,
    name: String,
    agrees: bool,
    untyped_arguments: usize,
    taken: String,
}

impl HostJson {
    pub fn new(subject: &Subject, comparison: &HostComparison) -> Self {
        Self {
            kernel: subject.kernel.map_or("", |(mangled, _)| mangled).into(),
            target: subject.target.map(String::from),
            name: comparison.host.sent.name.clone(),
            agrees: comparison.first_difference.is_none(),
            untyped_arguments: comparison.untyped,
            taken: comparison.taken.clone(),
        }
    }
}

pub fn end(
    out: &mut impl Write,
    counts: &Counts,
    host: &[HostJson],
    refused: &[String],
) -> io::Result<()> {
    let opening = if counts.by_code.is_empty() { opening() } else { String::new() };
    let Counts { objects, kernels, allowed, .. } = counts;
    let [errors, warnings, notes] =
        [Severity::Error, Severity::Warning, Severity::Note].map(|severity| counts.of(severity));
    let not_run =
        counts.not_run.iter().map(|(code, kernels)| format!("\"{}\":{kernels}", code.name()));
    let not_run = not_run.collect::<Vec<_>>().join(",");
    write!(out, "{opening}\n],")?;
    if !refused.is_empty() {
        write!(out, "\"refused\":")?;
        write_value(out, &refused)?;
        write!(out, ",")?;
    }
    if !host.is_empty() {
        write!(out, "\"host\":")?;
        write_value(out, &host)?;
        write!(out, ",")?;
    }
    writeln!(
        out,
        "\"counts\":{{\"code_objects\":{objects},\"kernels\":{kernels},\
         \"errors\":{errors},\"warnings\":{warnings},\"notes\":{notes},\"allowed\":{allowed}}},\
         \"not_run\":{{{not_run}}}}}"
    )
}
