//! What stands around the rows: the ruler, offsets, boundaries and preload marks.

use super::Sheet;
use crate::draw::diagram::{ROW_BYTES, Row};
use crate::draw::svg::Node;
use crate::draw::svg::frame::{GAP, SMALL_CHAR};
use crate::escape::plain::{self, hex};

const PRELOAD_HEIGHT: f32 = 14.0;
pub(super) const TAG_HEIGHT: f32 = 13.0;

impl Sheet<'_> {
    pub(super) fn ruler(&mut self) {
        let mut ticks = String::new();
        for column in 0..=ROW_BYTES {
            let starts_dword = column % 4 == 0;
            ticks += &format!("M{} 22v-{}", self.x(column), if starts_dword { 8 } else { 3 });
            if column < ROW_BYTES {
                let class = if starts_dword { "ruler strong" } else { "ruler" };
                self.nodes.push(Node::label(
                    class,
                    self.x(column) + self.cell / 2.0,
                    9.0,
                    format!("{column:X}"),
                ));
            }
        }
        self.nodes.push(Node::path("rule", ticks));
        self.nodes.extend(
            self.shows_block_offsets.then(|| Node::label("aside prose", self.width, 9.0, "block")),
        );
    }

    pub(super) fn gutters(&mut self, row: &Row, y: f32) {
        if row.folded {
            return self
                .nodes
                .push(Node::path("ellipsis", format!("M{} {}v9", self.left - 12.0, y - 3.5)));
        }
        let is_selected = row
            .lanes
            .iter()
            .flatten()
            .any(|piece| Some(piece.part) == self.view.selected && !piece.resumes);
        self.nodes.push(Node::label(
            if is_selected { "offset strong" } else { "offset" },
            self.left - 7.0,
            y,
            hex(row.bytes.start),
        ));
        let in_block = self
            .diagram
            .block
            .filter(|_| self.shows_block_offsets)
            .and_then(|block| block.offset_of(row.bytes.start));
        self.nodes.extend(
            in_block.map(|offset| Node::label("aside", self.width, y, format!("+{offset}"))),
        );
    }

    /// A stepped line before the byte in `column`, with a tag whose width is returned.
    pub(super) fn boundary(
        &mut self,
        class: &str,
        tag: String,
        column: u32,
        top: f32,
        tag_right: f32,
    ) -> f32 {
        let (above, below) = (top - TAG_HEIGHT / 2.0 - 2.0, self.y - GAP / 2.0);
        let lead = if column == 0 {
            format!("M{} {above}", self.left)
        } else {
            format!("M{} {below}H{}V{above}", self.left, self.x(column))
        };
        let width = plain::width(&tag) as f32 * SMALL_CHAR + 16.0;
        let line = Node::path("line", format!("{lead}H{tag_right}"));
        let plate =
            Node::rect("tag", tag_right - width, above - TAG_HEIGHT / 2.0, width, TAG_HEIGHT)
                .set("rx", 3);
        self.nodes.push(Node::new("g", class).with([
            line,
            plate,
            Node::label("", tag_right - width / 2.0, above - 0.3, tag),
        ]));
        width
    }

    pub(super) fn preload(&mut self, row: &Row) {
        for &(offset, sgpr) in &row.preload {
            let column = offset - row.bytes.start;
            let (left, right, y) = (self.x(column) + 3.5, self.x(column + 4) - 3.5, self.y + 5.5);
            let (middle, clear) = ((left + right) / 2.0, 14.0);
            let bracket = Node::path(
                "",
                format!(
                    "M{left} {}v5H{}M{} {y}H{right}v-5",
                    y - 5.0,
                    middle - clear,
                    middle + clear
                ),
            );
            let mark =
                Node::new("g", "preload").set("data-sgpr", sgpr).set("data-preload-offset", offset);
            self.nodes.push(mark.with([bracket, Node::label("", middle, y, format!("s{sgpr}"))]));
        }
        if !row.preload.is_empty() {
            self.y += PRELOAD_HEIGHT;
        }
    }
}
