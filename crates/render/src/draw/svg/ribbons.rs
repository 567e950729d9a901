//! Two segments to one scale, one above the other, with a ribbon for what moved.

use std::ops::Range;

use kernarg_core::PartKind;
use kernarg_core::diff::Comparison;

use super::frame::SMALL_CHAR;
use super::marks::{self, Change};
use super::overview::{BAR_HEIGHT, MERGE_UNDER, runs, span};
use super::words::best_name;
use super::{Marks, Node};
use crate::draw::diagram::Diagram;
use crate::escape::plain;
use crate::words::describe;

const LEFT: f32 = 44.0;
const TOPS: [f32; 2] = [4.0, 78.0];
/// Where ribbons start and end.
const UPPER: f32 = TOPS[0] + BAR_HEIGHT + 1.0;
const LOWER: f32 = TOPS[1] - 1.0;
const MIDDLE: f32 = (UPPER + LOWER) / 2.0;

/// `selected` holds an index into each side's [`Diagram::parts`]. Shapes carry `data-side`, 0 for
/// the old and 1 for the new, and `data-part`.
pub fn ribbons(
    diagrams: [&Diagram; 2],
    comparison: &Comparison,
    width: f32,
    selected: [Option<usize>; 2],
) -> Node {
    let [old, new] = diagrams.map(|diagram| diagram.layout);
    let scale = (width - LEFT - 2.0).max(1.0) / old.extent().max(new.extent()).max(1) as f32;
    let strip = Strip { diagrams, marks: Marks::of(old, new, comparison), selected, width, scale };
    let moves = moves(diagrams, comparison);
    let chosen = moves.iter().find(|parts| (0..2).any(|side| selected[side] == Some(parts[side])));
    let summary = format!("Both segments to scale. {} moved", plain::count(moves.len(), "field"));
    Node::svg("drawing overview ribbons", width, TOPS[1] + BAR_HEIGHT + 4.0)
        .set("role", "img")
        .set("aria-label", summary)
        .with(strip.identical_arguments())
        .with(strip.bands(&moves).iter().map(|band| strip.ribbon(band, "shape ribbon")))
        .with(chosen.map(|&parts| strip.ribbon(&strip.band(parts), "shape ribbon chosen")))
        .with((0..2).flat_map(|side| strip.bar(side)))
        .with(chosen.map(|&parts| strip.callout(parts)))
}

/// Each moved field's part on both sides.
fn moves(diagrams: [&Diagram; 2], comparison: &Comparison) -> Vec<[usize; 2]> {
    let [old, new] = diagrams.map(|diagram| {
        let mut part_of_arg = vec![0; diagram.layout.args.len()];
        for (index, part) in diagram.parts.iter().enumerate() {
            if let PartKind::Arg(arg) = part.kind {
                part_of_arg[arg] = index;
            }
        }
        part_of_arg
    });
    let moved = comparison.pairs.iter().filter(|pair| pair.moved);
    moved.filter_map(|pair| Some([old[pair.old?], new[pair.new?]])).collect()
}

struct Strip<'a> {
    diagrams: [&'a Diagram<'a>; 2],
    marks: [Marks; 2],
    selected: [Option<usize>; 2],
    width: f32,
    scale: f32,
}

/// One ribbon: a field, or narrow neighbours that moved together.
struct Band {
    /// The first field's.
    parts: [usize; 2],
    bytes: [Range<u32>; 2],
}

impl Strip<'_> {
    fn span(&self, bytes: &Range<u32>) -> (f32, f32) {
        let (x, width) = span(bytes.clone(), self.scale);
        (LEFT + x, width)
    }

    fn change(&self, side: usize, part: usize) -> Option<Change> {
        Some(self.marks[side].of_part(&self.diagrams[side].parts[part])?.change)
    }

    fn band(&self, parts: [usize; 2]) -> Band {
        let bytes = [0, 1].map(|side| self.diagrams[side].parts[parts[side]]);
        Band { parts, bytes: bytes.map(|part| part.offset..part.end()) }
    }

    fn bands(&self, moves: &[[usize; 2]]) -> Vec<Band> {
        let is_narrow = |bytes: u32| (bytes as f32 * self.scale) < MERGE_UNDER;
        let go_together = |first: &[usize; 2], second: &[usize; 2]| {
            let [first, second] = [first, second].map(|parts| self.band(*parts).bytes);
            let between = |side: usize| second[side].start.checked_sub(first[side].end);
            let sizes = first.iter().chain(&second).map(|bytes| bytes.end - bytes.start);
            between(0) == between(1)
                && between(0).is_some_and(is_narrow)
                && sizes.max().is_some_and(is_narrow)
        };
        let join = |together: &[[usize; 2]]| {
            let (first, last) = (self.band(together[0]), self.band(together[together.len() - 1]));
            let bytes = [0, 1].map(|side| first.bytes[side].start..last.bytes[side].end);
            Band { bytes, ..first }
        };
        moves.chunk_by(go_together).map(join).collect()
    }

    fn ribbon(&self, band: &Band, class: &str) -> Node {
        let [(from, from_width), (to, to_width)] = band.bytes.each_ref().map(|it| self.span(it));
        let (from_end, to_end) = (from + from_width, to + to_width);
        let outline = format!(
            "M{from:.1} {UPPER}C{from:.1} {MIDDLE} {to:.1} {MIDDLE} {to:.1} {LOWER}H{to_end:.1}\
             C{to_end:.1} {MIDDLE} {from_end:.1} {MIDDLE} {from_end:.1} {UPPER}z"
        );
        let shape = Node::path(class, outline).set("data-side", 1).set("data-part", band.parts[1]);
        Node::new("g", self.diagrams[1].labels[band.parts[1]].family()).with([shape])
    }

    fn bar(&self, side: usize) -> Vec<Node> {
        let (diagram, top) = (self.diagrams[side], TOPS[side]);
        let title = format!("{} {}", ["A", "B"][side], describe::version(diagram.layout.version));
        let mut nodes = vec![Node::label("name", 0.0, top + BAR_HEIGHT / 2.0, title)];
        let class = |part: usize| {
            let change = self.change(side, part).map_or("", Change::class);
            format!("{} {change}", diagram.labels[part].family())
        };
        for run in runs(diagram, self.scale, MERGE_UNDER, class) {
            let ((x, width), part) = (self.span(&run.bytes), run.parts.start);
            let shape = Node::rect("shape", x, top, width, BAR_HEIGHT)
                .set("rx", 2)
                .set("data-side", side)
                .set("data-part", part)
                .with([Node::new("title", "").saying(&diagram.labels[part].name)]);
            let mark = match self.change(side, part) {
                Some(Change::Moved(first)) => match self.change(side, run.parts.end - 1) {
                    _ if run.parts.len() == 1 => Some(first.to_string()),
                    Some(Change::Moved(last)) if last + 1 == first + run.parts.len() => {
                        Some(format!("{first}–{last}"))
                    }
                    _ => None,
                },
                change => change.and_then(Change::sign).map(String::from),
            };
            let mark = mark
                .filter(|mark| plain::width(mark) as f32 * SMALL_CHAR + 2.0 <= width)
                .map(|mark| {
                    Node::label("name small centred", x + width / 2.0, top + BAR_HEIGHT / 2.0, mark)
                });
            nodes.push(Node::new("g", &run.family).with([shape]).with(mark));
        }
        if let Some(part) = self.selected[side].and_then(|part| diagram.parts.get(part)) {
            let (x, width) = self.span(&(part.offset..part.end()));
            nodes.push(
                Node::rect("ring", x - 2.0, top - 2.0, width + 4.0, BAR_HEIGHT + 4.0).set("rx", 4),
            );
        }
        nodes.push(self.size(side));
        nodes
    }

    /// After the bar if there is room, else between the bars.
    fn size(&self, side: usize) -> Node {
        let layout = self.diagrams[side].layout;
        let text = format!("{} B", layout.size());
        let x = LEFT + layout.extent() as f32 * self.scale + 8.0;
        if x + text.len() as f32 * SMALL_CHAR <= self.width {
            return Node::label("", x, TOPS[side] + BAR_HEIGHT / 2.0, text);
        }
        Node::label("aside haloed", self.width - 2.0, [UPPER + 9.0, LOWER - 10.0][side], text)
    }

    fn identical_arguments(&self) -> Vec<Node> {
        let are_same = |side: usize| {
            let diagram = self.diagrams[side];
            diagram.parts.iter().enumerate().all(|(index, part)| match part.kind {
                PartKind::Arg(arg) if !diagram.layout.args[arg].kind.is_implicit() => {
                    self.change(side, index) == Some(Change::Same)
                }
                _ => true,
            })
        };
        let (x, width) = self.span(&(0..self.diagrams[0].layout.explicit_end()));
        let caption = ["explicit arguments: identical", "identical"]
            .into_iter()
            .find(|caption| caption.len() as f32 * SMALL_CHAR <= width);
        let Some(caption) = caption.filter(|_| (0..2).all(are_same)) else { return Vec::new() };
        vec![
            Node::rect("backdrop", x, UPPER, width, LOWER - UPPER),
            Node::label("caption prose", x + width / 2.0, MIDDLE, caption),
        ]
    }

    /// Names the selected move, beside its ribbon if there is room.
    fn callout(&self, parts: [usize; 2]) -> Node {
        let layouts = self.diagrams.map(|diagram| diagram.layout);
        let arg = |side: usize| match self.diagrams[side].parts[parts[side]].kind {
            PartKind::Arg(arg) => &layouts[side].args[arg],
            PartKind::Gap(_) => unreachable!("only fields move"),
        };
        let [from, to] = marks::places([arg(0), arg(1)], marks::bases(layouts));
        let moved = format!(" {}{from} → {to}", if from.starts_with('+') { "block " } else { "" });
        let [old, new] = self.band(parts).bytes.map(|bytes| self.span(&bytes));
        let (left, right) = (old.0.min(new.0) - 8.0, (old.0 + old.1).max(new.0 + new.1) + 8.0);
        let room = ((self.width - right).max(left) / SMALL_CHAR) as usize;
        let columns = room.saturating_sub(plain::width(&moved)).clamp(8, 48);
        let name = best_name(&self.diagrams[1].labels[parts[1]], columns);
        let width = (plain::width(&name) + plain::width(&moved)) as f32 * SMALL_CHAR;
        let x = if right + width <= self.width { right } else { (left - width).max(0.0) };
        let moved = Node::new("tspan", "continued").saying(moved);
        Node::label("name small haloed", x, MIDDLE, name).with([moved])
    }
}
