//! A kernel as Markdown, for a review comment that is complete without its link.

use kernarg_core::decode::Decoded;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;
use kernarg_core::{GapKind, PartKind};

use crate::draw::diagram::Diagram;
use crate::escape::markdown::{self, code, text};
use crate::escape::plain::{fit_middle, hex};
use crate::words::members::{self, Inner};
use crate::words::{describe, values};

/// Each column's title, and the rule that aligns it.
const COLUMNS: [(&str, &str); 8] = [
    ("Offset", "--:"),
    ("Hex", "--:"),
    ("Size", "--:"),
    ("Name", "---"),
    ("Type", "---"),
    ("Kind", "---"),
    ("SGPRs", "---"),
    ("Value", "---"),
];

pub fn comment(side: &Side, url: Option<&str>, decoded: Option<&Decoded>) -> String {
    let (kernel, name) = (&side.kernel, Demangled::new(&side.kernel.name));
    let diagram = Diagram::new(&kernel.layout);
    let mut blocks = vec![format!("### Kernarg segment of {}", code(&fit_middle(&name.name, 160)))];
    if name.name != kernel.name {
        blocks.push(format!("Symbol: {}", code(&fit_middle(&kernel.name, 400))));
    }
    let origin = super::origin(kernel.layout.version, side.target.as_deref());
    let summary = describe::summary(&kernel.layout).replace('\n', ". ");
    blocks.push(text(&format!("{origin}. {summary}.")));
    blocks.push(if diagram.parts.is_empty() {
        describe::EMPTY.into()
    } else {
        table(&diagram, decoded)
    });
    blocks.extend(super::remarks(&diagram).iter().map(|remark| text(remark)));
    blocks.extend(decoded.into_iter().flat_map(values::remarks).map(|remark| text(&remark)));
    let mut findings = decoded.map(|decoded| decoded.findings.clone()).unwrap_or_default();
    if let Some(comparison) = side.host.as_ref().map(|host| host.compare(kernel)) {
        blocks.push(text(&crate::reports::host::verdict(&comparison, kernel)));
        findings.extend(comparison.findings);
    }
    findings.extend(kernarg_core::check::findings(kernel));
    blocks.extend(crate::reports::findings::markdown(&findings));
    let report =
        side.report().map(|report| crate::words::remarks::device_report(report, &kernel.layout));
    blocks.extend(report.as_deref().map(text));
    blocks.extend(url.map(|url| markdown::link("Open the diagram in Kernarg", url)));
    blocks.join("\n\n") + "\n"
}

/// A column that is empty throughout is left out.
fn table(diagram: &Diagram, decoded: Option<&Decoded>) -> String {
    let mut rows = Vec::new();
    for (index, part) in diagram.parts.iter().enumerate() {
        let first = rows.len();
        rows.push(row(diagram, index));
        rows.extend(members::of_part(diagram.layout, part).into_iter().map(inner_row));
        let values = decoded.into_iter().flat_map(|it| values::of_part(it, diagram.layout, part));
        for ([.., cell], value) in rows[first..].iter_mut().zip(values) {
            *cell = code(&value.unwrap_or_default());
        }
    }
    let used: Vec<usize> = (0..COLUMNS.len())
        .filter(|&column| rows.iter().any(|row| !row[column].is_empty()))
        .collect();
    let head = [COLUMNS.map(|(title, _)| title.into()), COLUMNS.map(|(_, rule)| rule.into())];
    let line = |row: &[String; COLUMNS.len()]| {
        let cells: Vec<&str> = used.iter().map(|&column| row[column].as_str()).collect();
        format!("| {} |", cells.join(" | "))
    };
    head.iter().chain(&rows).map(line).collect::<Vec<_>>().join("\n")
}

fn inner_row(Inner { bytes, name, type_name }: Inner) -> [String; COLUMNS.len()] {
    let kind = if name.is_some() { "member" } else { "*inner padding*" };
    let name = name.map(|name| format!(".{name}")).unwrap_or_default();
    let [name, type_name] = [name, type_name].map(|text| code(&fit_middle(&text, 120)));
    let (offset, size) = (bytes.start.to_string(), bytes.len().to_string());
    [offset, hex(bytes.start), size, name, type_name, kind.into(), String::new(), String::new()]
}

fn row(diagram: &Diagram, index: usize) -> [String; COLUMNS.len()] {
    let (layout, part, label) = (diagram.layout, &diagram.parts[index], &diagram.labels[index]);
    let short = |name: &str| code(&fit_middle(name, 120));
    let in_block = diagram.block.and_then(|block| block.offset_of(part.offset));
    let placed = |kind: &str| in_block.map_or(kind.into(), |at| format!("{kind}, block +{at}"));
    let (name, mut kind) = match part.kind {
        PartKind::Arg(arg) if layout.args[arg].kind.is_implicit() => {
            (short(&label.kind), placed("implicit"))
        }
        PartKind::Arg(_) => (short(&label.name), text(&fit_middle(&label.kind, 60))),
        PartKind::Gap(GapKind::Omitted(_)) => {
            (format!("({})", text(&label.name)), placed("*omitted*"))
        }
        PartKind::Gap(GapKind::Reserved) => (String::new(), placed("*reserved*")),
        PartKind::Gap(kind) => (String::new(), format!("*{}*", kind.name())),
    };
    if diagram.overlaps[index] {
        kind += ", **overlaps**";
    }
    if part.end() > layout.size() {
        kind += ", **past the end**";
    }
    let sgprs = describe::preloaded_into(layout, part.offset..part.end());
    let (offset, size) = (part.offset.to_string(), part.size.to_string());
    let (type_name, sgprs) = (short(&label.type_name), sgprs.unwrap_or_default());
    [offset, hex(part.offset), size, name, type_name, kind, sgprs, String::new()]
}
