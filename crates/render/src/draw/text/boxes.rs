//! The byte diagram. It breaks where the implicit block starts, and where a field passes the end.

use std::ops::Range;

use anstyle::Style;
use kernarg_core::{GapKind, PartKind};

use super::grid::{self, Cell, GUTTER, PITCH, Strip};
use super::{ALARM, BOLD, style_of};
use crate::draw::diagram::{Diagram, Piece, ROW_BYTES, Row};
use crate::escape::plain::{bytes, fit, fit_middle, hex, width};
use crate::words::describe::Label;

pub fn draw(diagram: &Diagram) -> String {
    let mut breaks = Vec::new();
    if let Some(size) = diagram.passed_end() {
        breaks.push((size, ALARM, format!("Past the end of the segment, from {}", place(size))));
    }
    if let Some(block) = diagram.block {
        let (size, base) = (bytes(block.size.into()), place(block.base));
        breaks.push((block.base, BOLD, format!("Implicit block: {size} from {base}")));
    }
    breaks.sort_by_key(|&(offset, ..)| offset);

    let mut text = grid::ruler();
    let mut start = 0;
    for (offset, style, caption) in breaks {
        text += &section(diagram, start..offset);
        text += &format!("{:GUTTER$}{style}{caption}{style:#}\n", "");
        start = offset;
    }
    text + &section(diagram, start..u32::MAX)
}

fn place(offset: u32) -> String {
    format!("{offset} ({})", hex(offset))
}

fn section(diagram: &Diagram, bytes: Range<u32>) -> String {
    let mut strips = Vec::new();
    for row in &diagram.rows {
        let mut gutter = Some(hex(row.bytes.start));
        for lane in &row.lanes {
            let shows_preload =
                gutter.is_some() && row.preload.iter().any(|(offset, _)| bytes.contains(offset));
            let cell = |piece| cell(diagram, row, piece, &bytes, shows_preload);
            let cells: Vec<Cell> = lane.iter().filter_map(cell).collect();
            if !cells.is_empty() {
                strips.push(Strip { gutter: gutter.take().unwrap_or("overlap".into()), cells });
            }
        }
    }
    if strips.is_empty() { String::new() } else { grid::stack(&strips) }
}

/// The box for as much of `piece` as lies in `section`.
fn cell(
    diagram: &Diagram,
    row: &Row,
    piece: &Piece,
    section: &Range<u32>,
    shows_preload: bool,
) -> Option<Cell> {
    let span = piece.offset.max(section.start)..(piece.offset + piece.size).min(section.end);
    if span.is_empty() {
        return None;
    }
    let (part, label) = (&diagram.parts[piece.part], &diagram.labels[piece.part]);
    let column = |offset: u32| (offset - row.bytes.start) as usize;
    let bytes =
        if row.folded { 0..ROW_BYTES as usize } else { column(span.start)..column(span.end) };
    let room = bytes.len() * PITCH - 1;

    let overlaps = diagram.overlaps[piece.part];
    let mark = if overlaps { "!" } else { "" };
    let words = if row.folded {
        let rows = span.len().div_ceil(ROW_BYTES as usize);
        format!("⋮ {mark}{}: {rows} rows, to {} ⋮", fit(&label.name, 24), hex(span.end - 1))
    } else {
        mark.to_owned() + &caption(part.kind, label, span.start > part.offset, room - mark.len())
    };
    let style = if overlaps || span.end > diagram.layout.size() { ALARM } else { style_of(label) };
    let mut lines = vec![(centred(&words, room, fill(part.kind)), style)];
    if shows_preload {
        lines.push((sgprs(row, span, room), Style::new()));
    }
    Some(Cell { owner: piece.part, bytes, lines })
}

pub fn fill(kind: PartKind) -> char {
    match kind {
        PartKind::Gap(GapKind::Padding) => '░',
        PartKind::Gap(GapKind::Reserved) => '·',
        PartKind::Gap(GapKind::Undescribed) => '?',
        PartKind::Gap(GapKind::Omitted(_)) | PartKind::Arg(_) => ' ',
    }
}

/// The fullest name that fits in `room`.
fn caption(kind: PartKind, label: &Label, resumes: bool, room: usize) -> String {
    let name = |room: usize| {
        let number = label.name.strip_prefix("arg").filter(|place| place.parse::<u32>().is_ok());
        let forms = [label.name.clone(), label.short_name.clone()].into_iter();
        let mut forms = forms.chain(number.into_iter().flat_map(|n| [format!("#{n}"), n.into()]));
        let whole = forms.find(|form| width(form) <= room);
        let cut = if room < 2 * PITCH - 1 { fit } else { fit_middle };
        whole.unwrap_or_else(|| cut(&label.short_name, room))
    };
    match kind {
        PartKind::Gap(GapKind::Omitted(_)) => format!("({})", name(room.saturating_sub(2))),
        // The fill and the legend say what a gap is; a word would only crowd the fields.
        PartKind::Gap(_) => String::new(),
        PartKind::Arg(_) if resumes && room < PITCH => "…".into(),
        PartKind::Arg(_) if resumes => format!("…{}", name(room - 1)),
        PartKind::Arg(_) => {
            let spare = room.saturating_sub(width(&label.name) + 4);
            let type_width = width(&label.type_name);
            if label.kind.starts_with("hidden_") || type_width == 0 || spare < type_width.min(12) {
                name(room)
            } else {
                format!("{}: {}", label.name, fit(&label.type_name, spare))
            }
        }
    }
}

fn centred(words: &str, room: usize, fill: char) -> String {
    let spaced = !words.is_empty() && width(words) + 2 <= room;
    let words = if spaced { format!(" {words} ") } else { fit(words, room) };
    let spare = room.saturating_sub(width(&words));
    let side = |columns| fill.to_string().repeat(columns);
    side(spare / 2) + &words + &side(spare - spare / 2)
}

/// Each SGPR under the first byte of its dword.
fn sgprs(row: &Row, span: Range<u32>, room: usize) -> String {
    let mut line = String::new();
    for (offset, sgpr) in row.preload.iter().filter(|(offset, _)| span.contains(offset)) {
        line = format!("{line:0$}s{sgpr}", (offset - span.start) as usize * PITCH);
    }
    format!("{:room$}", fit(&line, room))
}
