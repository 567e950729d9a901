//! The line under the bytes that a kernel's code loads.

use kernarg_core::loads::Loads;

use crate::diagram::Row;
use crate::svg::Node;
use crate::svg::frame::{Frame, GAP};

const THICKNESS: f32 = 2.5;

/// `frame` spans the row's first lane. A fold is underlined in dashes if any of it is loaded.
pub(super) fn lines(loads: &Loads, row: &Row, frame: Frame) -> Vec<Node> {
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
