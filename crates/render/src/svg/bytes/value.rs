//! A captured value, under its field's name.

use crate::diagram::Piece;
use crate::svg::Node;
use crate::svg::frame::{Frame, SMALL_CHAR};
use crate::values;

/// What a row grows by.
pub(super) const HEIGHT: f32 = 12.0;

/// A field that wraps within its first 8 bytes has its value again, since that piece is narrow.
pub(super) fn line(value: Option<&str>, offset: u32, piece: &Piece, frame: Frame) -> Option<Node> {
    let columns = ((frame.width - 6.0) / SMALL_CHAR) as usize;
    let text = values::fit(value.unwrap_or(values::UNKNOWN), columns);
    let (x, y) = (frame.x + frame.width / 2.0, frame.y + frame.height - HEIGHT);
    (piece.offset - offset < 8).then(|| Node::label("name small centred captured", x, y, text))
}
