//! The tick or cross that a device report puts on a field.

use kernarg_core::confirm::Verdict;

use crate::svg::Node;
use crate::svg::frame::Frame;

const SIDE: f32 = 11.0;

/// It straddles the top edge at the right, clear of the field's words.
pub(super) fn badge(verdict: Verdict, part: usize, frame: Frame) -> Option<Node> {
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
