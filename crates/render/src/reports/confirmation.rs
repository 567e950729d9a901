//! What `kernarg confirm` found, as text and as JSON. `docs/formats.md` describes the keys.

use anstyle::{AnsiColor, Style};
use kernarg_core::Layout;
use kernarg_core::launch::confirm::{Check, Confirmation, Mismatch, Status};
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;
use serde_json::{Value, json};

use crate::escape::plain::{COLUMNS, fit, fit_middle, safe, wrap};
use crate::words::describe::{self, Label};

const MOST_MISMATCHES: usize = 20;
const MOST_BYTES: usize = 8;
/// Where a check's message starts, after its status and topic.
const INDENT: usize = 21;

/// One kernel's results.
pub struct Outcome {
    /// The kernel, with the device's report.
    pub side: Side,
    /// Each check.
    pub confirmation: Confirmation,
    /// `None` if the kernel is too large for one.
    pub link: Option<String>,
}

impl Outcome {
    /// With ANSI colours, for the caller to keep or strip.
    pub fn text(&self) -> String {
        let bold = Style::new().bold();
        let name = fit_middle(&Demangled::new(&self.side.kernel.name).name, 2 * COLUMNS);
        let target = safe(self.side.target.as_deref().unwrap_or_default());
        let mut text = format!("{bold}{name}{bold:#} ({target})\n");
        let labels = labels(&self.side.kernel.layout);
        for check in &self.confirmation.checks {
            let (style, status) = (style(check.status), check.status.name());
            let lines = wrapped(check, &labels).join(&format!("\n{:INDENT$}", ""));
            text += &format!("  {style}{status:<7}{style:#}  {:<8}  {lines}\n", check.topic.name());
        }
        text.extend(self.link.iter().map(|link| format!("{link}\n")));
        text
    }

    fn checks(&self) -> impl Iterator<Item = Value> {
        let labels = labels(&self.side.kernel.layout);
        self.confirmation.checks.iter().map(move |check| {
            let mismatches = check.mismatches.iter().map(|run| {
                json!({
                    "field": labels[run.part].name,
                    "offset": run.offset,
                    "size": run.sent.len(),
                    "sgpr": run.sgpr,
                    "sent": hex(&run.sent).collect::<String>(),
                    "found": hex(&run.found).collect::<String>(),
                })
            });
            json!({
                "kernel": self.side.kernel.name,
                "target": self.side.target,
                "check": check.topic.name(),
                "status": check.status.name(),
                "message": sentences(check, &labels).join("; "),
                "mismatches": mismatches.collect::<Value>(),
            })
        })
    }
}

/// `notes` are what the reader should know of the probe.
pub fn json(device: &str, runtime: &str, notes: &[String], outcomes: &[Outcome]) -> String {
    let kernels = outcomes.iter().map(|Outcome { side, confirmation, link }| {
        json!({
            "name": side.kernel.name,
            "target": side.target,
            "confirmed": confirmation.is_confirmed(),
            "link": link,
        })
    });
    let document = json!({
        "schema": crate::reports::json::SCHEMA,
        "device": device,
        "runtime": runtime,
        "confirmed": outcomes.iter().all(|outcome| outcome.confirmation.is_confirmed()),
        "notes": notes,
        "kernels": kernels.collect::<Value>(),
        "checks": outcomes.iter().flat_map(Outcome::checks).collect::<Value>(),
    });
    crate::reports::json::indented(&document)
}

fn labels(layout: &Layout) -> Vec<Label> {
    describe::labels(layout, &layout.parts())
}

fn style(status: Status) -> Style {
    match status {
        Status::Passed => AnsiColor::Green.on_default(),
        Status::Failed => AnsiColor::Red.on_default().bold(),
        Status::Skipped => Style::new().dimmed(),
    }
}

fn wrapped(check: &Check, labels: &[Label]) -> Vec<String> {
    let mut lines = Vec::new();
    for sentence in sentences(check, labels) {
        lines.extend(wrap(&safe(&sentence), COLUMNS - INDENT).map(String::from));
    }
    lines
}

/// The check's message, then one for each mismatch.
fn sentences(Check { message, mismatches, .. }: &Check, labels: &[Label]) -> Vec<String> {
    let listed = mismatches.iter().take(MOST_MISMATCHES);
    let listed = listed.map(|run| mismatch(run, &labels[run.part]));
    let more = mismatches.len().saturating_sub(MOST_MISMATCHES);
    let more = (more > 0).then(|| format!("and {more} more"));
    [message.clone()].into_iter().chain(listed).chain(more).collect()
}

fn mismatch(Mismatch { offset, sent, found, sgpr, .. }: &Mismatch, label: &Label) -> String {
    let bytes = match sent.len() as u32 {
        1 => format!("byte {offset}"),
        count => format!("bytes {offset}–{}", offset + count - 1),
    };
    let place = sgpr.map_or("read".into(), |sgpr| format!("s{sgpr} held"));
    let spell = |bytes: &[u8]| {
        let more = (bytes.len() > MOST_BYTES).then(|| "…".into());
        hex(bytes).take(MOST_BYTES).chain(more).collect::<Vec<_>>().join(" ")
    };
    format!("{}, {bytes}: sent {}, {place} {}", fit(&label.name, 40), spell(sent), spell(found))
}

fn hex(bytes: &[u8]) -> impl Iterator<Item = String> {
    bytes.iter().map(|byte| format!("{byte:02x}"))
}
