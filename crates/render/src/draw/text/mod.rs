//! A kernel for a terminal: a summary, the byte diagram and the table, in [`COLUMNS`].
//!
//! The text holds ANSI colours for the caller to keep or strip. It says the same without them.

mod boxes;
mod fields;
mod grid;

use anstyle::{AnsiColor, Style};
use kernarg_core::abi::Role;
use kernarg_core::decode::Decoded;
use kernarg_core::launch::confirm::Report;
use kernarg_core::names::Demangled;
use kernarg_core::{GapKind, Kernel, Layout, PartKind};

use crate::draw::diagram::Diagram;
use crate::escape::plain::{self, COLUMNS, safe};
use crate::words::describe::{self, Label};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const ALARM: Style = AnsiColor::Red.on_default().bold();

/// `targets` are all those that have this kernel with this layout.
pub fn of_kernel(kernel: &Kernel, name: &Demangled, targets: &[String]) -> String {
    with_values(kernel, name, targets, None)
}

/// With `values`, the table gives them in place of kinds.
pub fn with_values(
    kernel: &Kernel,
    name: &Demangled,
    targets: &[String],
    values: Option<&Decoded>,
) -> String {
    let diagram = Diagram::without_members(&kernel.layout);
    let mut text = heading(kernel, name, targets) + "\n";
    if kernel.layout.extent() == 0 {
        text += &paragraph(describe::EMPTY, Style::new());
    } else {
        text += &(boxes::draw(&diagram) + &paragraph(&legend(&diagram), DIM));
    }
    if !diagram.parts.is_empty() {
        text += &format!("\n{}", fields::table(&diagram, values));
    }
    let mut remarks = crate::draw::diagram::remarks(&diagram);
    remarks.extend(values.into_iter().flat_map(crate::words::values::remarks));
    remarks.extend(crate::words::remarks::dyn_ptr(kernel));
    remarks.extend(crate::words::loads::sentence(kernel));
    if kernel.layout.types_derived {
        remarks.push(describe::TYPES_DERIVED.into());
    }
    if !remarks.is_empty() {
        text += "\n";
        text.extend(remarks.iter().map(|remark| paragraph(remark, Style::new())));
    }
    text
}

/// The diagram and table alone, under a title that is already safe.
pub(crate) fn of_layout(title: &str, layout: &Layout) -> String {
    let diagram = Diagram::without_members(layout);
    let mut text = paragraph(title, BOLD) + &paragraph(&describe::summary(layout), Style::new());
    text.extend(
        crate::words::members::source(layout).map(|source| paragraph(&source, Style::new())),
    );
    if layout.extent() > 0 {
        text += &format!("\n{}\n{}", boxes::draw(&diagram), fields::table(&diagram, None));
    }
    text + "\n"
}

/// What the code loads on some of a diagram's targets, to follow [`of_kernel`].
pub fn of_loads(targets: &[String], sentence: &str) -> String {
    paragraph(&format!("For {}: {sentence}", safe(&targets.join(", "))), Style::new())
}

/// A device report from a link, to follow [`of_kernel`].
pub fn of_report(report: &Report, layout: &Layout) -> String {
    paragraph(&crate::words::remarks::device_report(report, layout), Style::new())
}

fn heading(kernel: &Kernel, name: &Demangled, targets: &[String]) -> String {
    let signature = name.to_string();
    let mut text = paragraph(&plain::fit_middle(&signature, 6 * COLUMNS), BOLD);
    if signature != kernel.name {
        text += &paragraph(&plain::fit_middle(&kernel.name, 2 * COLUMNS), DIM);
    }
    text.extend(
        crate::words::remarks::openmp_origin(kernel).map(|origin| paragraph(&origin, Style::new())),
    );
    let version = describe::version(kernel.layout.version);
    let joint = if targets.is_empty() { "" } else { " for " };
    let origin = format!("Code object {version}{joint}{}", safe(&targets.join(", ")));
    text + &paragraph(&origin, Style::new())
        + &paragraph(&describe::summary(&kernel.layout), Style::new())
}

/// Explains only the marks that this diagram has.
fn legend(diagram: &Diagram) -> String {
    let mut keys = Vec::new();
    for part in &diagram.parts {
        let key = match part.kind {
            PartKind::Arg(_) => continue,
            PartKind::Gap(GapKind::Omitted(_)) => "( ) omitted ABI slot".into(),
            PartKind::Gap(kind) => format!("{} {}", boxes::fill(part.kind), kind.name()),
        };
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    if diagram.overlaps.contains(&true) {
        keys.push("! overlap".into());
    }
    if keys.is_empty() { String::new() } else { " ".repeat(grid::GUTTER) + &keys.join("  ") }
}

fn style_of(label: &Label) -> Style {
    match label.role {
        Some(Role::Pointer) => AnsiColor::Blue.on_default().bold(),
        Some(Role::Value) => AnsiColor::Green.on_default().bold(),
        Some(Role::Geometry) => AnsiColor::Yellow.on_default(),
        Some(Role::Offsets) => AnsiColor::Cyan.on_default(),
        Some(Role::Services) => AnsiColor::Magenta.on_default(),
        Some(Role::Unused) | None => DIM,
    }
}

/// `text` is already safe.
pub(crate) fn paragraph(text: &str, style: Style) -> String {
    let lines = text.lines().flat_map(|line| plain::wrap(line, COLUMNS));
    lines.map(|line| format!("{style}{line}{style:#}\n")).collect()
}
