//! A report as JSON. `docs/formats.md` describes the keys.

use std::io::{self, Write};

use kernarg_core::diff::Item;
use kernarg_core::json::SCHEMA;
use serde::Serialize;

use super::Report;
use crate::reports::json::write_value;

#[derive(Serialize)]
struct Change<'a> {
    class: &'static str,
    target: Option<&'a str>,
    kernel: Option<&'a str>,
    message: &'a str,
    targets: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    demangled: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_kernel: Option<&'a str>,
}

/// Writes one document, a change a line.
pub fn json(out: &mut impl Write, report: &Report, items: [&[Item]; 2]) -> io::Result<()> {
    write!(out, "{{\"schema\":{SCHEMA},\"unchanged\":{},", report.unchanged)?;
    write!(out, "\"opaque_arguments\":{},", report.unseen.opaque_arguments)?;
    write!(out, "\"untyped_arguments\":{},", report.unseen.untyped_arguments)?;
    if let Some(note) = super::unseen_note(report.unseen) {
        write!(out, "\"note\":")?;
        write_value(out, &note)?;
        write!(out, ",")?;
    }
    write!(out, "\"changes\":[")?;
    for (place, entry) in report.entries.iter().enumerate() {
        let item = entry.item(items).filter(|_| !entry.is_whole_target);
        let kernel = item.map(|item| item.name);
        let new_kernel = item.and(entry.new).map(|at| items[1][at].name);
        let change = Change {
            class: entry.class.name(),
            target: entry.targets.first().map(String::as_str),
            kernel,
            message: &entry.message,
            targets: &entry.targets,
            demangled: item.map(|item| &*item.demangled.name).filter(|&name| Some(name) != kernel),
            new_kernel: new_kernel.filter(|_| new_kernel != kernel),
        };
        out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
        write_value(out, &change)?;
    }
    out.write_all(b"\n]}\n")
}
