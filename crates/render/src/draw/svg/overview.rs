//! Bars that show a whole segment to scale.

use std::ops::Range;

use super::Node;
use super::frame::SMALL_CHAR;
use crate::draw::diagram::Diagram;

pub(super) const BAR_HEIGHT: f32 = 20.0;
/// Neighbours of one family that are narrower than this are drawn as one.
pub(super) const MERGE_UNDER: f32 = 10.0;

/// A run of parts that is drawn as one shape.
pub(super) struct Run {
    pub parts: Range<usize>,
    pub bytes: Range<u32>,
    pub family: String,
}

/// `family_of` gives the class that a part is drawn with.
pub(super) fn runs(
    diagram: &Diagram,
    scale: f32,
    merge_under: f32,
    family_of: impl Fn(usize) -> String,
) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut last_was_narrow = false;
    for (index, part) in diagram.parts.iter().enumerate().filter(|(_, part)| part.size > 0) {
        let family = family_of(index);
        let is_narrow = part.size as f32 * scale < merge_under;
        match runs.last_mut() {
            Some(run)
                if is_narrow
                    && last_was_narrow
                    && run.family == family
                    && run.bytes.end == part.offset =>
            {
                (run.parts.end, run.bytes.end) = (index + 1, part.end());
            }
            _ => runs.push(Run { parts: index..index + 1, bytes: part.offset..part.end(), family }),
        }
        last_was_narrow = is_narrow;
    }
    runs
}

/// The left edge and width of a shape, which leaves a gap before the next.
pub(super) fn span(bytes: Range<u32>, scale: f32) -> (f32, f32) {
    let full = (bytes.end - bytes.start) as f32 * scale;
    (bytes.start as f32 * scale, (full - 1.5).max(full.min(1.0)))
}

/// The overview bar, with the part at index `selected` ringed.
pub fn overview(diagram: &Diagram, width: f32, selected: Option<usize>) -> Node {
    let (extent, top) = (diagram.layout.extent(), 4.0);
    let scale = width / extent.max(1) as f32;
    let mut nodes: Vec<Node> = Vec::new();
    // Fields that overlap take turns in the upper and lower half, so that neither hides the other.
    let mut halves = [top, top + BAR_HEIGHT / 2.0].into_iter().cycle();
    for run in runs(diagram, scale, MERGE_UNDER, |part| diagram.labels[part].family().into()) {
        let (x, width) = span(run.bytes, scale);
        let half = diagram.overlaps[run.parts.start].then(|| halves.next()).flatten();
        let (top, height) = half.map_or((top, BAR_HEIGHT), |top| (top, BAR_HEIGHT / 2.0));
        let class = if selected.is_some_and(|part| run.parts.contains(&part)) {
            "shape selected"
        } else {
            "shape"
        };
        let shape =
            Node::rect(class, x, top, width, height).set("rx", 2).set("data-part", run.parts.start);
        let tooltip = Node::new("title", "").saying(&diagram.labels[run.parts.start].name);
        nodes.push(Node::new("g", &run.family).with([shape.with([tooltip])]));
    }

    let mut captions = Captions { width, taken: Vec::new(), nodes: Vec::new() };
    if let Some(part) = selected.and_then(|index| diagram.parts.get(index)) {
        let (x, width) = span(part.offset..part.end(), scale);
        nodes.push(
            Node::rect("ring", x - 2.0, top - 2.0, width + 4.0, BAR_HEIGHT + 4.0).set("rx", 4),
        );
        captions.add("strong", &part.offset.to_string(), x + width / 2.0, 0.5);
    }
    captions.add("", "0", 0.0, 0.0);
    captions.add("", &extent.to_string(), width, 1.0);
    let mut mark = |class: &str, offset: u32, before: &str, after: &str| {
        let x = offset as f32 * scale - 0.75;
        nodes.push(Node::new("g", class).with([Node::path("line", format!("M{x} 0v40"))]));
        captions.add("", &format!("{offset} {after}"), x + 6.0, 0.0);
        captions.add("", before, x - 6.0, 1.0);
    };
    if let Some(end) = diagram.passed_end() {
        mark("boundary end", end, "", "end");
    }
    if let Some(block) = diagram.block {
        mark("boundary", block.base, "explicit", "implicit");
    }
    Node::svg("drawing overview", width, 42.0)
        .set("role", "img")
        .set("aria-label", "The whole segment, to scale")
        .with(nodes)
        .with(captions.nodes)
}

/// Labels under the bar. One that would run into an earlier one is left out.
struct Captions {
    width: f32,
    taken: Vec<Range<f32>>,
    nodes: Vec<Node>,
}

impl Captions {
    /// `anchor` is the share of the text that lies left of `x`.
    fn add(&mut self, class: &str, text: &str, x: f32, anchor: f32) {
        let width = text.len() as f32 * SMALL_CHAR;
        let wanted = x - anchor * width;
        let left = wanted.min(self.width - width).max(0.0);
        let is_free = self
            .taken
            .iter()
            .all(|taken| left > taken.end + 4.0 || left + width < taken.start - 4.0);
        if is_free && !text.is_empty() && (left - wanted).abs() <= width / 2.0 {
            self.taken.push(left..left + width);
            self.nodes.push(Node::label(class, left, 35.0, text));
        }
    }
}

/// A bar with no gaps or labels, as long as its share of `full_extent` bytes.
pub fn thumbnail(diagram: &Diagram, full_extent: u32, height: f32) -> Node {
    const WIDTH: f32 = 200.0;
    let scale = WIDTH / full_extent.max(1) as f32;
    let family_of = |part: usize| diagram.labels[part].family().into();
    let shapes = runs(diagram, scale, f32::INFINITY, family_of).into_iter().map(|run| {
        let family = if run.family == "omitted" { "reserved" } else { &run.family };
        let shape = Node::rect(
            "shape",
            run.bytes.start as f32 * scale,
            0.0,
            run.bytes.len() as f32 * scale,
            height,
        );
        Node::new("g", family).with([shape])
    });
    let frame = Node::rect("frame", 0.0, 0.0, diagram.layout.extent() as f32 * scale, height);
    Node::svg("drawing thumbnail", WIDTH, height)
        .set("preserveAspectRatio", "none")
        .set("aria-hidden", true)
        .with(shapes)
        .with([frame])
}
