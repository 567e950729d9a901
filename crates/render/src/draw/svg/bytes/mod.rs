//! The byte diagram: rows of pieces, one cell for each byte.

mod margins;
mod members;
mod overlays;
mod piece;

use kernarg_core::Loads;
use kernarg_core::launch::confirm::Report;

use super::Node;
use super::frame::{Frame, GAP, SMALL_CHAR};
use crate::draw::diagram::{Diagram, ROW_BYTES, Row};
use crate::draw::svg::Marks;
use crate::escape::plain::{self, hex};
use margins::TAG_HEIGHT;
use members::Cell;

const RULER_HEIGHT: f32 = 26.0;
const FOLD_HEIGHT: f32 = 20.0;
const FULL_CELL: f32 = 40.0;

/// Draws the diagram of the kernel called `name` in its metadata.
pub fn bytes(name: &str, diagram: &Diagram, view: &View) -> Node {
    let left = 44.0 + SMALL_CHAR * (hex(diagram.layout.extent()).len() - 5) as f32;
    let shows_block_offsets =
        diagram.block.is_some() && view.width >= 480.0 && view.marks.is_none();
    let least_right = if shows_block_offsets { 34.0 } else { 2.0 };
    let cell =
        ((view.width - left - least_right) / ROW_BYTES as f32).floor().clamp(16.0, FULL_CELL);
    let grid_right = left + cell * ROW_BYTES as f32;
    let width = grid_right
        + if shows_block_offsets {
            (view.width - grid_right).clamp(least_right, 46.0)
        } else {
            least_right
        };

    let mut sheet = Sheet {
        diagram,
        view,
        left,
        cell,
        width,
        shows_block_offsets,
        cells: members::cells(diagram),
        y: RULER_HEIGHT,
        nodes: Vec::new(),
        on_top: Vec::new(),
    };
    sheet.ruler();
    for row in &diagram.rows {
        sheet.row(row);
    }
    if diagram.rows.is_empty() {
        sheet.empty();
    }
    let beyond = view.loads.iter().flat_map(|loads| loads.beyond(diagram.layout));
    (diagram.parts.len()..).zip(beyond).for_each(|(part, bytes)| sheet.beyond(part, bytes));
    let summary = format!(
        "Byte diagram of a kernarg segment of {}",
        plain::count(diagram.layout.size() as usize, "byte")
    );
    let svg = Node::svg("drawing bytes", width, sheet.y + GAP)
        .set("data-kernel", name)
        .set("role", "img")
        .set("aria-label", summary);
    svg.with(sheet.nodes).with(sheet.on_top)
}

struct Sheet<'a> {
    diagram: &'a Diagram<'a>,
    view: &'a View,
    left: f32,
    cell: f32,
    width: f32,
    shows_block_offsets: bool,
    /// For each part, what lies inside it.
    cells: Vec<Vec<Cell>>,
    /// Where the next row goes.
    y: f32,
    nodes: Vec<Node>,
    on_top: Vec<Node>,
}

impl Sheet<'_> {
    /// The left edge of the byte in `column`.
    fn x(&self, column: u32) -> f32 {
        self.left + self.cell * column as f32
    }

    fn empty(&mut self) {
        let (width, height) = (self.cell * ROW_BYTES as f32 - GAP, 2.0 * self.view.row_height);
        self.nodes
            .push(Node::rect("nothing", self.left + GAP / 2.0, self.y, width, height).set("rx", 3));
        let text = "Empty: this kernel receives no bytes.";
        self.nodes.push(Node::label(
            "caption prose",
            self.left + width / 2.0,
            self.y + height / 2.0,
            text,
        ));
        self.y += height;
    }

    fn row(&mut self, row: &Row) {
        let start = row.bytes.start;
        let in_row = |offset: &u32| row.bytes.contains(offset) && (!row.folded || *offset == start);
        let base = self.diagram.block.map(|block| block.base);
        let boundaries = [
            ("boundary", "IMPLICIT BLOCK", base),
            ("boundary end", "SEGMENT ENDS", self.diagram.passed_end()),
        ];
        let boundaries: Vec<_> = boundaries
            .into_iter()
            .filter_map(|(class, title, at)| Some((class, title, at.filter(in_row)?)))
            .collect();
        if !boundaries.is_empty() {
            self.y += TAG_HEIGHT + 1.0;
        }

        let (top, height) = (self.y, self.height_of(row));
        self.gutters(row, top + height / 2.0);
        for (index, lane) in row.lanes.iter().enumerate() {
            if index > 0 {
                self.nodes.push(Node::label(
                    "margin clash prose",
                    self.left - 8.0,
                    self.y + height / 2.0,
                    "also",
                ));
            }
            for piece in lane {
                let (column, columns) =
                    if row.folded { (0, ROW_BYTES) } else { (piece.offset - start, piece.size) };
                let frame = Frame {
                    x: self.x(column) + GAP / 2.0,
                    y: self.y,
                    width: self.cell * columns as f32 - GAP,
                    height,
                    cell: self.cell,
                };
                let cells = &self.cells[piece.part];
                let drawn = piece::draw(self.diagram, self.view, piece, cells, row.folded, frame);
                // A field of no bytes would be hidden by its neighbours.
                if piece.size == 0 {
                    self.on_top.push(drawn)
                } else {
                    self.nodes.push(drawn)
                }
                self.on_top
                    .extend((self.view.selected == Some(piece.part)).then(|| piece::ring(frame)));
                if let Some(report) = self.view.report.as_ref().filter(|_| !piece.resumes) {
                    let found = report.of_part(&self.diagram.parts[piece.part]);
                    self.on_top.extend(overlays::verdict_badge(found, piece.part, frame));
                }
            }
            self.y += height + GAP;
        }

        if let Some(loads) = &self.view.loads {
            let (x, width) = (self.left + GAP / 2.0, self.cell * ROW_BYTES as f32 - GAP);
            let frame = Frame { x, y: top, width, height, cell: self.cell };
            self.nodes.extend(overlays::load_lines(loads, row, frame));
        }

        let mut tag_right = self.x(ROW_BYTES);
        for (class, title, offset) in boundaries {
            tag_right -= self.boundary(
                class,
                format!("{title} · {offset:#04X}"),
                offset - start,
                top,
                tag_right,
            ) + GAP;
        }
        self.preload(row);
    }

    /// A row for bytes that the code loads from past the segment.
    fn beyond(&mut self, part: usize, bytes: std::ops::Range<u32>) {
        let (column, height) = (bytes.start % ROW_BYTES, self.view.row_height);
        let columns = (bytes.len() as u32).min(ROW_BYTES - column);
        self.y += 2.0 * GAP;
        let frame = Frame {
            x: self.x(column) + GAP / 2.0,
            y: self.y,
            width: self.cell * columns as f32 - GAP,
            height,
            cell: self.cell,
        };
        let is_selected = self.view.selected == Some(part);
        let shape = Node::rect(
            if is_selected { "shape selected" } else { "shape" },
            frame.x,
            frame.y,
            frame.width,
            height,
        )
        .set("rx", 3)
        .set("data-offset", bytes.start)
        .set("data-size", bytes.len())
        .set("data-kind", "past-segment")
        .set("data-part", part);
        let caption = ["loaded past the end", "past the end", "past"]
            .into_iter()
            .find(|text| text.len() as f32 * SMALL_CHAR < frame.width);
        let caption = caption
            .map(|text| Node::label("caption", frame.x + frame.width / 2.0, frame.middle(), text));
        self.nodes.push(Node::label(
            "margin",
            self.left - 8.0,
            frame.middle(),
            hex(bytes.start - column),
        ));
        self.nodes.push(Node::new("g", "omitted faulty").with([shape]).with(caption));
        self.on_top.extend(is_selected.then(|| piece::ring(frame)));
        self.y += height + GAP;
    }

    fn height_of(&self, row: &Row) -> f32 {
        if row.folded {
            return FOLD_HEIGHT;
        }
        let has_strip = row.lanes.iter().flatten().any(|piece| !self.cells[piece.part].is_empty());
        let values = if self.view.values.is_some() { overlays::VALUE_HEIGHT } else { 0.0 };
        self.view.row_height + values + if has_strip { members::HEIGHT - GAP } else { 0.0 }
    }
}

/// How a diagram is shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The room that there is, in pixels. Cells narrow to fit; text keeps its size.
    pub width: f32,
    /// In pixels.
    pub row_height: f32,
    /// An index into [`Diagram::parts`](crate::draw::diagram::Diagram::parts).
    pub selected: Option<usize>,
    /// Whether folds can be clicked open.
    pub interactive: bool,
    /// What became of each field, if this is one side of a comparison.
    pub marks: Option<Marks>,
    /// Marks the fields that a device confirmed or failed. Show
    /// [`crate::words::remarks::device_report`] too.
    pub report: Option<Report>,
    /// Underlines the bytes that the code loads. Show [`crate::words::loads::sentence`] too.
    pub loads: Option<Loads>,
    /// Captured values by argument, shown under the names. Show [`crate::words::values::remarks`] too.
    pub values: Option<Vec<Option<String>>>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            width: 760.0,
            row_height: 32.0,
            selected: None,
            interactive: false,
            marks: None,
            report: None,
            loads: None,
            values: None,
        }
    }
}
