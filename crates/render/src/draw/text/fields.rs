//! The table under the diagram: a line for every field and gap.

use anstyle::Style;
use kernarg_core::decode::Decoded;
use kernarg_core::{GapKind, Part, PartKind};

use super::{ALARM, BOLD, COLUMNS, DIM, style_of};
use crate::draw::diagram::Diagram;
use crate::escape::plain::{fit_middle, hex, line_end, width};
use crate::words::members::{self, Inner};
use crate::words::{describe, values};

const TITLES: [&str; 7] = ["Offset", "Hex", "Size", "Name", "Type", "Kind", "SGPRs"];
const NAME: usize = 3;
const TYPE: usize = 4;
const KIND: usize = 5;
const SGPRS: usize = 6;
/// Room for any number of 64 bits.
const VALUE_WIDTH: usize = 26;
const SPACING: usize = 2;

type Line = [String; TITLES.len()];

pub fn table(diagram: &Diagram, values: Option<&Decoded>) -> String {
    let (mut lines, mut styles) = (Vec::new(), Vec::new());
    for (index, part) in diagram.parts.iter().enumerate() {
        let is_wrong = diagram.overlaps[index] || part.end() > diagram.layout.size();
        let first = lines.len();
        lines.push(line(diagram, index));
        styles.push(if is_wrong { ALARM } else { style_of(&diagram.labels[index]) });
        for inner in members::of_part(diagram.layout, part) {
            styles.push(if inner.name.is_some() { Style::new() } else { DIM });
            lines.push(inner_line(diagram, inner));
        }
        if let Some(decoded) = values {
            put_values(&mut lines[first..], values::of_part(decoded, diagram.layout, part), part);
        }
    }
    let (mut titles, widths) = (TITLES.map(String::from), widths(&lines, values.is_some()));
    if values.is_some() {
        titles[KIND] = "Value".into();
    }
    let mut text = format!("{BOLD}{}{BOLD:#}\n", set(&titles, &widths));
    for (line, style) in lines.into_iter().zip(styles) {
        for line in if values.is_some() { wrapped(line, widths[KIND]) } else { vec![line] } {
            text += &format!("{style}{}{style:#}\n", set(&line, &widths));
        }
    }
    text
}

/// Values take the room of kinds and SGPRs. A gap still says what it is.
fn put_values(lines: &mut [Line], values: Vec<Option<String>>, part: &Part) {
    if matches!(part.kind, PartKind::Arg(_)) {
        lines[0][KIND].clear();
    }
    for (line, value) in lines.iter_mut().zip(values) {
        line[SGPRS].clear();
        line[KIND] = value.unwrap_or_else(|| line[KIND].trim_start().into());
    }
}

/// A value is never cut: it goes on below.
fn wrapped(mut line: Line, columns: usize) -> Vec<Line> {
    let value = std::mem::take(&mut line[KIND]);
    let (mut lines, mut rest) = (Vec::new(), value.as_str());
    while lines.is_empty() || !rest.is_empty() {
        let end = line_end(rest, columns);
        let is_inside_word = end < rest.len() && !rest[end..].starts_with(' ');
        let end = rest[..end].rfind(' ').filter(|_| is_inside_word).unwrap_or(end);
        line[KIND] = rest[..end].into();
        lines.push(std::mem::take(&mut line));
        rest = rest[end..].trim_start();
    }
    lines
}

fn line(diagram: &Diagram, index: usize) -> Line {
    let (layout, part, label) = (diagram.layout, &diagram.parts[index], &diagram.labels[index]);
    let in_block = diagram.block.and_then(|block| block.offset_of(part.offset));
    let placed = |kind: &str| in_block.map_or(kind.into(), |offset| format!("{kind} +{offset}"));
    let (name, type_name, kind) = match part.kind {
        PartKind::Arg(arg) if layout.args[arg].kind.is_implicit() => {
            (label.kind.clone(), String::new(), placed("implicit"))
        }
        PartKind::Arg(_) => (label.name.clone(), label.type_name.clone(), label.kind.clone()),
        PartKind::Gap(GapKind::Omitted(_)) => {
            (format!("({})", label.name), String::new(), placed("omitted"))
        }
        PartKind::Gap(GapKind::Reserved) => (String::new(), String::new(), placed(&label.kind)),
        PartKind::Gap(_) => (String::new(), String::new(), label.kind.clone()),
    };
    let sgprs = describe::preloaded_into(layout, part.offset..part.end());
    let (offset, size) = (part.offset.to_string(), part.size.to_string());
    [offset, hex(part.offset), size, name, type_name, kind, sgprs.unwrap_or_default()]
}

fn inner_line(diagram: &Diagram, Inner { bytes, name, type_name }: Inner) -> Line {
    let kind = if name.is_some() { "  member" } else { "  inner padding" };
    let name = name.map(|name| format!("  .{name}")).unwrap_or_default();
    let sgprs = describe::preloaded_into(diagram.layout, bytes.clone());
    let (offset, size) = (bytes.start.to_string(), bytes.len().to_string());
    [offset, hex(bytes.start), size, name, type_name, kind.into(), sgprs.unwrap_or_default()]
}

/// A column that is empty throughout gets no width. A name with no type may run into that column.
fn widths(lines: &[Line], has_values: bool) -> [usize; TITLES.len()] {
    let has_types = lines.iter().any(|line| !line[TYPE].is_empty());
    let mut widths: [usize; TITLES.len()] = std::array::from_fn(|column| {
        let counts = |line: &&Line| column != NAME || !has_types || !line[TYPE].is_empty();
        let widest = lines.iter().filter(counts).map(|line| width(&line[column])).max();
        widest.filter(|&widest| widest > 0).map_or(0, |widest| widest.max(TITLES[column].len()))
    });
    if has_types {
        let longest_name = lines.iter().map(|line| width(&line[NAME])).max().unwrap_or(0);
        widths[TYPE] = widths[TYPE].max(longest_name.saturating_sub(widths[NAME] + SPACING));
    }
    widths = widths.map(|width| width.min(COLUMNS));
    let total = |widths: &[usize]| -> usize {
        widths.iter().filter(|&&width| width > 0).map(|width| width + SPACING).sum()
    };
    if has_values {
        widths[KIND] = widths[KIND].max("Value".len());
    }
    while total(&widths) > COLUMNS + SPACING {
        let may_shrink = |&it: &usize| it != KIND || !has_values || widths[KIND] > VALUE_WIDTH;
        let columns = [KIND, NAME, TYPE].into_iter().filter(may_shrink);
        let widest = columns.max_by_key(|&column| widths[column]);
        widths[widest.unwrap_or(TYPE)] -= 1;
    }
    widths
}

fn set(line: &Line, widths: &[usize; TITLES.len()]) -> String {
    let mut widths = *widths;
    if line[TYPE].is_empty() && widths[TYPE] > 0 {
        widths[NAME] += std::mem::take(&mut widths[TYPE]) + SPACING;
    }
    let cell = |column: usize| {
        let fit = if column == KIND { values::fit } else { fit_middle };
        let words = fit(&line[column], widths[column]);
        let blank = " ".repeat(widths[column].saturating_sub(width(&words)));
        if column < NAME { blank + &words } else { words + &blank }
    };
    let cells: Vec<_> = (0..TITLES.len()).filter(|&column| widths[column] > 0).map(cell).collect();
    cells.join(&" ".repeat(SPACING)).trim_end().into()
}
