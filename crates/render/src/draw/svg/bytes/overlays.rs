//! What is drawn over the fields: loads, captured values and a device's verdicts.

use kernarg_core::Loads;
use kernarg_core::launch::confirm::Verdict;

use crate::draw::diagram::{Piece, Row};
use crate::draw::svg::Node;
use crate::draw::svg::frame::{Frame, GAP, SMALL_CHAR};
use crate::words::values;

const THICKNESS: f32 = 2.5;

/// `frame` spans the row's first lane. A fold is underlined in dashes if any of it is loaded.
pub(super) fn load_lines(loads: &Loads, row: &Row, frame: Frame) -> Vec<Node> {
    let runs = loads.within(row.bytes.clone());
    let y = frame.y + frame.height + GAP / 2.0;
    let line = |class: &str, left: f32, width: f32| {
        Node::path(class, format!("M{} {y}h{}", left + 1.0, width - 2.0))
            .at("stroke-width", THICKNESS)
    };
    if row.folded {
        let is_whole = runs.first() == Some(&row.bytes);
        let class = if is_whole { "loaded" } else { "loaded partly" };
        return runs.iter().take(1).map(|_| line(class, frame.x, frame.width)).collect();
    }
    let mark = |run: std::ops::Range<u32>| {
        let left = frame.x + frame.cell * (run.start - row.bytes.start) as f32;
        line("loaded", left, frame.cell * run.len() as f32 - GAP)
            .set("data-loaded-offset", run.start)
            .set("data-loaded-size", run.len())
    };
    runs.into_iter().map(mark).collect()
}

/// What a row with values grows by.
pub(super) const VALUE_HEIGHT: f32 = 12.0;

/// A field that wraps within its first 8 bytes has its value again, since that piece is narrow.
pub(super) fn value_line(
    value: Option<&str>,
    offset: u32,
    piece: &Piece,
    frame: Frame,
) -> Option<Node> {
    let columns = ((frame.width - 6.0) / SMALL_CHAR) as usize;
    let text = values::fit(value.unwrap_or(values::UNKNOWN), columns);
    let (x, y) = (frame.x + frame.width / 2.0, frame.y + frame.height - VALUE_HEIGHT);
    (piece.offset - offset < 8).then(|| Node::label("name small centred captured", x, y, text))
}

const SIDE: f32 = 11.0;

/// It straddles the top edge at the right, clear of the field's words.
pub(super) fn verdict_badge(verdict: Verdict, part: usize, frame: Frame) -> Option<Node> {
    let (name, strokes) = match verdict {
        Verdict::Unchecked => return None,
        Verdict::Confirmed => ("confirmed", "m2.8 5.7l2 2l3.5-4.2"),
        Verdict::Failed => ("failed", "m3.3 3.3l4.4 4.4m0-4.4l-4.4 4.4"),
    };
    let (x, y) = (frame.right() - SIDE, frame.y - 2.0);
    let disc = Node::rect("", x, y, SIDE, SIDE).set("rx", SIDE / 2.0);
    let group = Node::new("g", &format!("reported {name}"));
    let group = group.set("data-verdict", name).set("data-verdict-part", part);
    Some(group.with([disc, Node::path("", format!("M{x} {y}{strokes}"))]))
}
