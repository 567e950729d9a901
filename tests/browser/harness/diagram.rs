//! Measures a byte diagram on the screen, and checks it against a layout known from elsewhere.

use serde::Deserialize;
use serde_json::json;

use super::{Page, eventually};

const ROW: u64 = 16;
const GAP_KINDS: [&str; 4] = ["padding", "reserved", "omitted", "undescribed"];
/// Neighbours are drawn 3 units apart, in columns of 40.
const SPACING: f64 = 3.0 / 40.0;
/// In columns. Allows for strokes, which Firefox counts in a shape's box.
const TOLERANCE: f64 = 0.15;

/// Offset, size and value kind.
pub type Field<'a> = (u64, u64, &'a str);

#[derive(Debug, Deserialize)]
struct Rect {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Rect {
    fn centre(&self) -> (f64, f64) {
        ((self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0)
    }
}

/// A text of the ruler or of the row labels, and its place.
type Label = (String, Rect);

#[derive(Debug, Deserialize)]
pub struct Piece {
    pub offset: u64,
    pub size: u64,
    pub kind: String,
    pub folded: bool,
    part: Option<String>,
    rect: Rect,
}

impl Piece {
    fn end(&self) -> u64 {
        self.offset + self.size
    }

    fn is_gap(&self) -> bool {
        GAP_KINDS.contains(&self.kind.as_str())
    }
}

pub struct Diagram {
    pub pieces: Vec<Piece>,
    columns: Vec<f64>,
    /// Each labelled row's offset and height on the screen.
    rows: Vec<(u64, f64)>,
}

impl Diagram {
    pub fn shown(page: &Page) -> Self {
        Self::measure(page, "svg[data-kernel]")
    }

    pub fn measure(page: &Page, svg: &str) -> Self {
        eventually(|| page.count(svg), 1);
        // All in one script: the diagram may move at any time, when its kernel has been examined.
        let script = "const all = css => [...document.querySelectorAll(`${arguments[0]} ${css}`)];
            const rect = e => e.getBoundingClientRect().toJSON();
            const label = e => [e.textContent, rect(e)];
            const piece = e => ({offset: +e.dataset.offset, size: +e.dataset.size, kind: e.dataset.kind,
                folded: 'folded' in e.dataset, part: e.dataset.part, rect: rect(e)});
            return [all('[data-offset]').map(piece), all('text.ruler').map(label), all('text.offset').map(label)]";
        let (pieces, ruler, rows): (Vec<Piece>, Vec<Label>, Vec<Label>) =
            page.run(script, json!([svg]));
        let hex =
            |text: &str| u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).unwrap();
        assert!(ruler.iter().zip(0..).all(|(label, column)| hex(&label.0) == column), "{ruler:?}");
        Self {
            pieces,
            columns: ruler.iter().map(|(_, rect)| rect.centre().0).collect(),
            rows: rows.iter().map(|(text, rect)| (hex(text), rect.centre().1)).collect(),
        }
    }

    /// The diagram is exactly `fields`, with gaps over the rest of `size` bytes, all in place.
    #[track_caller]
    pub fn assert_draws(&self, size: u64, fields: &[Field]) {
        let mut expected = fields.to_vec();
        expected.sort_unstable();
        assert_eq!(self.fields(), expected);
        for byte in 0..size {
            let claimed =
                fields.iter().any(|(offset, size, _)| (*offset..offset + size).contains(&byte));
            let gaps =
                self.pieces.iter().filter(|p| p.is_gap() && (p.offset..p.end()).contains(&byte));
            assert_eq!(gaps.count(), usize::from(!claimed), "gaps over byte {byte}");
        }
        for gap in self.pieces.iter().filter(|piece| piece.is_gap()) {
            assert!(gap.end() <= size, "a gap past the segment: {gap:?}");
        }
        self.assert_in_place();
    }

    /// The fields that the pieces join up to, in order of offset.
    pub fn fields(&self) -> Vec<Field<'_>> {
        let mut pieces: Vec<_> = self.pieces.iter().filter(|piece| !piece.is_gap()).collect();
        pieces.sort_by_key(|piece| (piece.part.as_ref().expect("no data-part"), piece.offset));
        let mut fields: Vec<_> = pieces
            .chunk_by(|a, b| a.part == b.part && a.kind == b.kind && a.end() == b.offset)
            .map(|run| (run[0].offset, run.iter().map(|p| p.size).sum(), run[0].kind.as_str()))
            .collect();
        fields.sort_unstable();
        fields
    }

    /// Every shape is where the ruler and the row labels say its bytes are, and hides no other.
    #[track_caller]
    pub fn assert_in_place(&self) {
        assert!(!self.pieces.is_empty(), "nothing is drawn");
        assert_eq!(self.columns.len() as u64, ROW);
        let pitch = (self.columns[15] - self.columns[0]) / 15.0;
        assert!(pitch > 8.0, "columns are {pitch} px wide");
        let near = |a: f64, b: f64| (a - b).abs() <= TOLERANCE * pitch;
        let pieces: Vec<_> = self.pieces.iter().filter(|piece| piece.size > 0).collect();
        for (index, piece) in pieces.iter().enumerate() {
            let column = piece.offset % ROW;
            let bytes = if piece.folded { ROW } else { piece.size };
            assert!(column + bytes <= ROW, "runs over its row: {piece:?}");
            let reach = pitch * (1.0 - SPACING) / 2.0;
            let left = self.columns[column as usize] - reach;
            let right = self.columns[(column + bytes - 1) as usize] + reach;
            assert!(
                near(piece.rect.left, left) && near(piece.rect.right, right),
                "the ruler puts it from {left} to {right}: {piece:?}"
            );
            self.assert_on_its_row(piece);
            for other in &pieces[..index] {
                let (a, b) = (&piece.rect, &other.rect);
                let shared = (a.right.min(b.right) - a.left.max(b.left))
                    .min(a.bottom.min(b.bottom) - a.top.max(b.top));
                assert!(shared <= TOLERANCE * pitch, "{piece:?} hides {other:?}");
            }
        }
    }

    #[track_caller]
    fn assert_on_its_row(&self, piece: &Piece) {
        let row = piece.offset - piece.offset % ROW;
        for &(label, y) in self.rows.iter().filter(|(label, _)| *label != row) {
            let in_order = if label < row { y < piece.rect.top } else { y > piece.rect.bottom };
            assert!(in_order, "on the wrong side of row {label:#x}: {piece:?}");
        }
        if piece.folded {
            return;
        }
        let label = self.rows.iter().find(|(label, _)| *label == row);
        let &(_, y) = label.unwrap_or_else(|| panic!("row {row:#x} has no label"));
        // A field that overlaps another may take a lane under the labelled one.
        let overlaps = self.pieces.iter().any(|other| {
            other.part != piece.part
                && self.pieces.iter().any(|own| {
                    own.part == piece.part && own.offset < other.end() && other.offset < own.end()
                })
        });
        assert!(
            y < piece.rect.bottom && (overlaps || piece.rect.top < y),
            "not beside its label: {piece:?}"
        );
    }
}
