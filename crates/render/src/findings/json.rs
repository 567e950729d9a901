//! Findings as JSON, one a line. `docs/json.md` describes the keys.

use std::io::{self, Write};

use kernarg_core::check::{Finding, Severity};
use serde::Serialize;

use super::{Counts, Place};
use crate::json::{FindingJson, SCHEMA, write_value};

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    finding: FindingJson<'a>,
    input: &'a str,
    object: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<&'a str>,
}

fn opening() -> String {
    format!("{{\"schema\":{SCHEMA},\"findings\":[")
}

pub fn entry(
    out: &mut impl Write,
    is_first: bool,
    input: &str,
    place: &Place,
    finding: &Finding,
) -> io::Result<()> {
    writeln!(out, "{}", if is_first { opening() } else { ",".into() })?;
    let kernel = place.kernel.map(|(mangled, _)| mangled);
    let entry = Entry {
        finding: FindingJson::new(finding, place.target, kernel),
        input,
        object: place.object,
        member: place.member,
    };
    write_value(out, &entry)
}

pub fn end(out: &mut impl Write, counts: &Counts) -> io::Result<()> {
    let opening = if counts.by_code.is_empty() { opening() } else { String::new() };
    let Counts { objects, kernels, allowed, .. } = counts;
    let [errors, warnings, notes] =
        [Severity::Error, Severity::Warning, Severity::Note].map(|severity| counts.of(severity));
    writeln!(
        out,
        "{opening}\n],\"counts\":{{\"code_objects\":{objects},\"kernels\":{kernels},\
         \"errors\":{errors},\"warnings\":{warnings},\"notes\":{notes},\"allowed\":{allowed}}}}}"
    )
}
