//! Findings as JSON, one a line. `docs/json.md` describes the keys.

use std::io::{self, Write};

use kernarg_core::check::{Finding, Severity};
use serde::Serialize;

use super::{Counts, Place};
use crate::json::write_value;

const OPENING: &str = "{\"schema\":1,\"findings\":[";

#[derive(Serialize)]
struct Entry<'a> {
    code: &'static str,
    severity: &'static str,
    target: Option<&'a str>,
    kernel: Option<&'a str>,
    offset: Option<u32>,
    message: &'a str,
    size: Option<usize>,
    title: &'a str,
    input: &'a str,
    object: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<&'a str>,
}

pub fn entry(
    out: &mut impl Write,
    is_first: bool,
    input: &str,
    place: &Place,
    finding: &Finding,
) -> io::Result<()> {
    writeln!(out, "{}", if is_first { OPENING } else { "," })?;
    let entry = Entry {
        code: finding.code.name(),
        severity: finding.severity().name(),
        target: place.target,
        kernel: place.kernel.map(|(mangled, _)| mangled),
        offset: finding.bytes.as_ref().map(|bytes| bytes.start),
        message: &finding.message,
        size: finding.bytes.as_ref().map(ExactSizeIterator::len),
        title: &finding.title,
        input,
        object: place.object,
        member: place.member,
    };
    write_value(out, &entry)
}

pub fn end(out: &mut impl Write, counts: &Counts) -> io::Result<()> {
    let opening = if counts.by_code.is_empty() { OPENING } else { "" };
    let Counts { objects, kernels, allowed, .. } = counts;
    let [errors, warnings, notes] =
        [Severity::Error, Severity::Warning, Severity::Note].map(|severity| counts.of(severity));
    writeln!(
        out,
        "{opening}\n],\"counts\":{{\"code_objects\":{objects},\"kernels\":{kernels},\
         \"errors\":{errors},\"warnings\":{warnings},\"notes\":{notes},\"allowed\":{allowed}}}}}"
    )
}
