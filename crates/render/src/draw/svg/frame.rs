//! The box that a piece is drawn in, and the lengths that drawings share.

pub(super) const GAP: f32 = 3.0;
/// A monospaced character is 0.6 em wide.
pub(super) const SMALL_CHAR: f32 = 0.6 * 10.5;
pub(super) const POINT: f32 = 7.0;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub x: f32,
    pub y: f32,
    /// Negative for a field of no bytes.
    pub width: f32,
    pub height: f32,
    pub cell: f32,
}

impl Frame {
    pub fn middle(self) -> f32 {
        self.y + self.height / 2.0
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    /// A field of no bytes fills the gap between two cells.
    pub fn span(self) -> (f32, f32) {
        (self.x.min(self.right()), self.width.abs())
    }
}
