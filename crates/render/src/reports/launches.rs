//! The launches of a log or a trace as JSON, one a line. `docs/formats.md` describes the keys.

use std::io::{self, Write};

use kernarg_core::link::Side;
use kernarg_core::{hip_log, trace};
use serde_json::{Value, json};

use crate::reports::json::{SCHEMA, write_value};

/// One launch of a HIP log.
pub fn of_log(launch: &hip_log::Launch) -> Value {
    json!({
        "launch": launch.number,
        "kernel": launch.name,
        "target": null,
        "grid": launch.geometry.map(|it| it.grid()),
        "group": launch.geometry.map(|it| it.group()),
        "pid": launch.process.pid,
        "rank": Some(&launch.process.rank).filter(|rank| !rank.is_empty()),
        "line": launch.line,
    })
}

/// One launch of a trace, with its kernel if that is known.
pub fn of_trace(launch: &trace::Launch, side: Option<&Side>) -> Value {
    json!({
        "launch": launch.number,
        "kernel": side.map(|side| &side.kernel.name),
        "target": side.map(|side| &side.target),
        "grid": launch.grid,
        "group": launch.group,
        "pid": launch.pid,
        "findings": Vec::from_iter(launch.findings.iter().map(|finding| finding.code.name())),
    })
}

/// A document that is written as its launches come. Nothing is written before the first.
#[derive(Default)]
pub struct List {
    has_launch: bool,
}

impl List {
    /// Writes one more launch.
    pub fn add(&mut self, out: &mut impl Write, launch: &Value) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_launch, true);
        writeln!(out, "{}", if is_first { opening() } else { ",".into() })?;
        write_value(out, launch)
    }

    /// Closes the document.
    pub fn finish(self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}\n]}}", if self.has_launch { String::new() } else { opening() })
    }
}

fn opening() -> String {
    format!("{{\"schema\":{SCHEMA},\"launches\":[")
}
