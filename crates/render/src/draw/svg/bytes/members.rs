//! The strip along the foot of a struct argument that shows its members and inner padding.

use std::ops::Range;

use crate::draw::diagram::{Diagram, Piece};
use crate::draw::svg::Node;
use crate::draw::svg::frame::{Frame, GAP, POINT, SMALL_CHAR};
use crate::escape::plain;
use crate::words::members::{self, Inner};

/// What a row with a strip gains in height.
pub(super) const HEIGHT: f32 = 17.0;
const INSET: f32 = 2.0;
/// How many of the members that share some bytes are named on them.
const MOST_NAMES: usize = 8;

/// Bytes with the members that share them, as a union's or bit-fields do. Padding has none.
pub(super) struct Cell {
    bytes: Range<u32>,
    names: Vec<String>,
}

/// The cells of each part, by offset.
pub(super) fn cells(diagram: &Diagram) -> Vec<Vec<Cell>> {
    let of_part = |part| {
        let mut cells: Vec<Cell> = Vec::new();
        for Inner { bytes, name, .. } in members::of_part(diagram.layout, part) {
            match cells.last_mut().filter(|last| last.bytes.end > bytes.start) {
                Some(last) => {
                    last.bytes.end = last.bytes.end.max(bytes.end);
                    last.names.extend(name.filter(|_| last.names.len() < MOST_NAMES));
                }
                None => cells.push(Cell { bytes, names: name.into_iter().collect() }),
            }
        }
        cells
    };
    diagram.parts.iter().map(of_part).collect()
}

/// `frame` is the piece's. `cells` are those of its part, and `changed` the bytes to mark, in order.
pub(super) fn strip(
    cells: &[Cell],
    changed: &[Range<u32>],
    piece: &Piece,
    frame: Frame,
) -> Vec<Node> {
    let end = piece.offset + piece.size;
    let left = frame.x + if piece.resumes { POINT } else { INSET };
    let right = frame.right() - if piece.continues { POINT } else { INSET };
    let x = |offset: u32| frame.x + frame.cell * (offset - piece.offset) as f32;
    let first = cells.partition_point(|cell| cell.bytes.end <= piece.offset);
    let draw = |cell: &Cell| {
        let bytes = cell.bytes.start.max(piece.offset)..cell.bytes.end.min(end);
        let (left, right) = (x(bytes.start).max(left), (x(bytes.end) - GAP).min(right));
        let y = frame.y + frame.height - HEIGHT;
        let frame = Frame { x: left, y, width: right - left, height: HEIGHT - INSET, ..frame };
        let next = changed.partition_point(|bytes| bytes.start < cell.bytes.start);
        let is_changed = changed.get(next).is_some_and(|bytes| bytes.start < cell.bytes.end);
        cell.draw(frame, is_changed)
            .set("data-member-offset", bytes.start)
            .set("data-member-size", bytes.len())
    };
    cells[first..].iter().take_while(|cell| cell.bytes.start < end).map(draw).collect()
}

impl Cell {
    fn draw(&self, frame: Frame, is_changed: bool) -> Node {
        let shape = Node::rect("", frame.x, frame.y, frame.width, frame.height).set("rx", 2);
        if self.names.is_empty() {
            return Node::new("g", "member inner-padding").with([shape]);
        }
        let names = self.names.join(" | ");
        let columns = ((frame.width - INSET) / SMALL_CHAR) as usize;
        let label = (columns > 2 || plain::width(&names) <= columns).then(|| {
            let text = plain::fit_middle(&names, columns);
            Node::label("centred", frame.x + frame.width / 2.0, frame.middle() - 0.5, text)
        });
        Node::new("g", if is_changed { "member differs" } else { "member" })
            .set("data-member", names)
            .with([shape])
            .with(label)
    }
}
