//! One piece of a field or gap: its shape, and as much of its label as fits.

use kernarg_core::abi::Role;
use kernarg_core::{GapKind, PartKind};

use super::members::{self, Cell};
use super::{View, overlays};
use crate::draw::diagram::{Diagram, Piece};
use crate::draw::svg::Node;
use crate::draw::svg::frame::{Frame, GAP, POINT, SMALL_CHAR};
use crate::draw::svg::marks::{Change, Mark};
use crate::draw::svg::words::words;
use crate::escape::plain::{self, hex};
use crate::words::describe::Label;

pub(super) fn ring(frame: Frame) -> Node {
    let (x, width) = frame.span();
    Node::rect("ring", x - 2.0, frame.y - 2.0, width + 4.0, frame.height + 4.0).set("rx", 5)
}

pub(super) fn draw(
    diagram: &Diagram,
    view: &View,
    piece: &Piece,
    cells: &[Cell],
    folded: bool,
    frame: Frame,
) -> Node {
    let (part, label) = (&diagram.parts[piece.part], &diagram.labels[piece.part]);
    let wraps = label.role.is_some() && !folded;
    let class = if view.selected == Some(piece.part) { "shape selected" } else { "shape" };
    let mut shape = outline(class, frame, wraps && piece.resumes, wraps && piece.continues)
        .set("data-offset", piece.offset)
        .set("data-size", piece.size)
        .set("data-kind", &label.kind)
        .set("data-part", piece.part);
    if folded {
        shape = shape.set("data-folded", true);
    }
    let mut tooltip =
        format!("{}: {} at {}", label.name, plain::count(part.size as usize, "byte"), part.offset);
    let captured = match (part.kind, &view.values) {
        (PartKind::Arg(index), Some(values)) => values.get(index).map(Option::as_deref),
        _ => None,
    };
    if let Some(value) = captured.flatten().map(plain::safe) {
        tooltip += &format!(", holding {value}");
        shape = shape.set("data-value", value);
    }
    shape = shape.with([Node::new("title", "").saying(tooltip)]);

    let is_past_end = piece.offset + piece.size > diagram.layout.size();
    let is_faulty = diagram.overlaps[piece.part] || is_past_end;
    let mark = view.marks.as_ref().and_then(|marks| marks.of_part(part));
    let change = mark.map(|mark| mark.change);
    let classes = [Some(label.family()), is_faulty.then_some("faulty"), change.map(Change::class)];
    let class = classes.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let group = Node::new("g", &class).with([shape]);
    match part.kind {
        _ if piece.size == 0 => group,
        _ if folded => group.with(plate(&fold_captions(piece, label, view), frame)),
        PartKind::Arg(_) => {
            let (foot, height) = match cells {
                [] => (ticks(piece, frame).into_iter().collect(), frame.height),
                _ => (
                    members::strip(cells, mark.map_or(&[], |mark| &mark.members), piece, frame),
                    frame.height - members::HEIGHT,
                ),
            };
            let notes = notes(diagram, piece, mark, is_past_end);
            let frame = Frame { height, ..frame };
            let value =
                captured.and_then(|value| overlays::value_line(value, part.offset, piece, frame));
            let height = height - if captured.is_some() { overlays::VALUE_HEIGHT } else { 0.0 };
            let words = words(label, piece, &notes, change, Frame { height, ..frame });
            group.with(foot).with(words).with(value)
        }
        PartKind::Gap(GapKind::Omitted(_)) => {
            group.with(words(label, piece, &["omitted".into()], None, frame))
        }
        PartKind::Gap(_) if piece.resumes && !is_longest(part.offset, piece) => group,
        PartKind::Gap(_)
            if piece.continues
                && !piece.resumes
                && piece.size < 4
                && part.end() >= piece.offset + 2 * piece.size =>
        {
            group
        }
        PartKind::Gap(_) => group.with(plate(
            &[format!("{} {}", label.short_name, part.size), part.size.to_string()],
            frame,
        )),
    }
}

/// Whether a gap's caption goes in this, its second piece, because the first was too short for it.
fn is_longest(gap_offset: u32, piece: &Piece) -> bool {
    let first_size = piece.offset - gap_offset;
    first_size < 4 && piece.size >= first_size
}

fn outline(class: &str, frame: Frame, notched: bool, pointed: bool) -> Node {
    let (x, width) = frame.span();
    if !notched && !pointed {
        return Node::rect(class, x, frame.y, width, frame.height).set("rx", 3);
    }
    let (top, middle, bottom, right) =
        (frame.y, frame.middle(), frame.y + frame.height, frame.right());
    let right_side = if pointed {
        format!("H{}L{right} {middle}L{} {bottom}", right - POINT, right - POINT)
    } else {
        format!("H{}q3 0 3 3V{}q0 3-3 3", right - 3.0, bottom - 3.0)
    };
    let left_side = if notched {
        format!("H{x}L{} {middle}L{x} {top}", x + POINT)
    } else {
        format!("H{}q-3 0-3-3V{}q0-3 3-3", x + 3.0, top + 3.0)
    };
    Node::path(class, format!("M{} {top}{right_side}{left_side}z", x + 3.0))
}

fn ticks(piece: &Piece, frame: Frame) -> Option<Node> {
    let tick = |byte| {
        format!("M{} {}v-3", frame.x - GAP / 2.0 + frame.cell * byte as f32, frame.y + frame.height)
    };
    (piece.size > 1).then(|| Node::path("ticks", (1..piece.size).map(tick).collect()))
}

/// What could stand at a field's right, the most telling first.
fn notes(diagram: &Diagram, piece: &Piece, mark: Option<&Mark>, is_past_end: bool) -> Vec<String> {
    let (part, label) = (&diagram.parts[piece.part], &diagram.labels[piece.part]);
    let size = format!("{} B", part.size);
    let of_change = mark.map_or(&[][..], |mark| &mark.notes);
    match label.role {
        _ if is_past_end => vec!["past the end".into()],
        _ if diagram.overlaps[piece.part] => vec!["overlaps".into()],
        _ if piece.resumes => vec![],
        _ if !of_change.is_empty() => of_change.into(),
        Some(Role::Services) => diagram
            .block
            .and_then(|block| block.offset_of(part.offset))
            .map(|at| format!("block +{at}"))
            .into_iter()
            .collect(),
        Some(Role::Geometry | Role::Offsets | Role::Unused) => vec![],
        _ if piece.continues && label.type_name.is_empty() => vec![size],
        _ if piece.continues => vec![
            format!("{} · {size}", plain::fit(&label.type_name, 48)),
            format!("{} · {size}", plain::fit(&label.type_name, 18)),
            size,
        ],
        _ if piece.size <= 2 => vec![],
        _ => [64, 24, 12].map(|columns| plain::fit(&label.type_name, columns)).into(),
    }
}

fn fold_captions(piece: &Piece, label: &Label, view: &View) -> Vec<String> {
    let range = format!("{}–{}", hex(piece.offset), hex(piece.offset + piece.size - 1));
    let bytes = match label.role {
        Some(_) => format!("{} more bytes of {}", piece.size, plain::fit(&label.name, 20)),
        None => format!("{} {} bytes", piece.size, label.kind),
    };
    let action = if view.interactive { " · expand" } else { "" };
    vec![format!("{range} · {bytes}{action}"), format!("{bytes}{action}"), bytes]
}

/// The first of `captions` that fits, centred on a plate that clears the pattern behind it.
fn plate(captions: &[String], frame: Frame) -> Vec<Node> {
    let width = |caption: &str| plain::width(caption) as f32 * SMALL_CHAR + 10.0;
    let Some(caption) = captions.iter().find(|caption| width(caption) <= frame.width) else {
        return Vec::new();
    };
    let (x, y) = (frame.x + frame.width / 2.0, frame.middle());
    let plate =
        Node::rect("plate", x - width(caption) / 2.0, y - 7.5, width(caption), 15.0).set("rx", 2);
    vec![plate, Node::label("caption", x, y, caption)]
}
