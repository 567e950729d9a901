//! Findings as text, Markdown and JSON: those of one kernel, and a report over whole files.

mod groups;
mod json;
mod report;

use anstyle::{AnsiColor, Style};
use kernarg_core::check::{Code, Finding, Severity};

use crate::escape::markdown;
use crate::escape::plain::{COLUMNS, fit_middle, safe, wrap};
pub use report::{Format, Report};

/// One kernel's findings for a terminal, with ANSI colours. A note takes only its title.
pub fn text(findings: &[Finding]) -> String {
    let spell = |finding: &Finding| match finding.severity() {
        Severity::Note => heading(finding),
        _ => in_full(finding),
    };
    findings.iter().map(spell).collect()
}

/// One finding for a terminal, with its message whatever its severity.
pub fn in_full(finding: &Finding) -> String {
    heading(finding) + &indented(&finding.message, Style::new())
}

/// One kernel's findings as a Markdown list.
pub fn markdown(findings: &[Finding]) -> Option<String> {
    let item = |finding: &Finding| {
        format!("- {}. {}", markdown_heading(finding), markdown::text(&finding.message))
    };
    (!findings.is_empty()).then(|| findings.iter().map(item).collect::<Vec<_>>().join("\n"))
}

fn heading(finding: &Finding) -> String {
    let (label, width) = label(finding.code);
    format!("{label} {}\n", fit_middle(&finding.title, COLUMNS - width - 1))
}

/// `error[overlap]:` in its colour, and the columns that it takes.
fn label(code: Code) -> (String, usize) {
    let colour = match code.severity() {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    let style = colour.on_default().bold();
    let label = format!("{}[{}]:", code.severity().name(), code.name());
    (format!("{style}{label}{style:#}"), label.len())
}

fn markdown_heading(Finding { code, title, .. }: &Finding) -> String {
    let title = markdown::text(&fit_middle(title, 160));
    format!("**{}** `{}`: {title}", code.severity().name(), code.name())
}

fn indented(text: &str, style: Style) -> String {
    wrap(&safe(text), COLUMNS - 2).map(|line| format!("  {style}{line}{style:#}\n")).collect()
}
