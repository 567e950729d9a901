//! What is written on a piece: a glyph or sign, the name, a note and a moved field's number.

use super::Node;
use super::frame::{Frame, POINT, SMALL_CHAR};
use super::glyph::{GLYPH_SIZE, glyph};
use super::marks::Change;
use crate::draw::diagram::Piece;
use crate::escape::plain;
use crate::words::describe::Label;

const NAME_CHAR: f32 = 0.6 * 12.0;
const BADGE_HEIGHT: f32 = 16.0;
const CONTINUED: &str = " cont.";

/// The glyph and name at the left, and the first of `notes` that fits at the right.
pub(super) fn words(
    label: &Label,
    piece: &Piece,
    notes: &[String],
    change: Option<Change>,
    frame: Frame,
) -> Vec<Node> {
    if frame.width < 60.0 {
        return centred(label, change, frame);
    }
    let (y, is_small) = (frame.middle(), frame.width < 100.0);
    let (margin, char_width) = if is_small { (5.0, SMALL_CHAR) } else { (9.0, NAME_CHAR) };
    let is_field = label.role.is_some();
    let mut x = frame.x + margin + if piece.resumes && is_field { POINT - 2.0 } else { 0.0 };
    let mut right =
        frame.right() - margin - if piece.continues && is_field { POINT - 2.0 } else { 0.0 };

    let lead = match change {
        Some(Change::Moved(_)) if is_small => None,
        _ => (change.and_then(Change::sign))
            .map(|sign| Node::label("sign", x + GLYPH_SIZE / 2.0, y, sign))
            .or_else(|| glyph(label.role?, x, y)),
    };
    let mut nodes: Vec<Node> = lead.into_iter().collect();
    if !nodes.is_empty() {
        x += GLYPH_SIZE + margin - 1.0;
    }
    if let Some(Change::Moved(number)) = change {
        let width = badge_width(number);
        nodes.extend(badge(number, right - width / 2.0, y, width));
        right -= width + margin / 2.0;
    }

    let columns = ((right - x) / char_width) as usize;
    let name = best_name(label, columns);
    let says_continued =
        piece.resumes && is_field && fits(&name, columns.saturating_sub(CONTINUED.len()));
    let used = (plain::width(&name) + if says_continued { CONTINUED.len() } else { 0 }) as f32
        * char_width;
    let continued = says_continued.then(|| Node::new("tspan", "continued").saying(CONTINUED));
    nodes.push(
        Node::label(if is_small { "name small" } else { "name" }, x, y, name).with(continued),
    );

    let room = ((right - x - used - 8.0) / SMALL_CHAR) as usize;
    let note = notes.iter().find(|note| !note.is_empty() && fits(note, room));
    nodes.extend(note.map(|note| Node::label("note", right, y, note)));
    nodes
}

/// A narrow piece has room for one thing, and what became of it comes before its name.
fn centred(label: &Label, change: Option<Change>, frame: Frame) -> Vec<Node> {
    let (x, y) = (frame.x + frame.width / 2.0, frame.middle());
    if let Some(Change::Moved(number)) = change {
        return badge(number, x, y, badge_width(number).min(frame.width)).into();
    }
    let sign = change.and_then(Change::sign).unwrap_or_default();
    let columns = (((frame.width - 4.0) / SMALL_CHAR) as usize).saturating_sub(plain::width(sign));
    if columns > 2 || fits(&label.name, columns) {
        let name = format!("{sign}{}", best_name(label, columns));
        vec![Node::label("name small centred", x, y, name)]
    } else {
        (!sign.is_empty()).then(|| Node::label("sign", x, y, sign)).into_iter().collect()
    }
}

fn fits(text: &str, columns: usize) -> bool {
    plain::width(text) <= columns
}

pub(super) fn best_name(label: &Label, columns: usize) -> String {
    if fits(&label.name, columns) {
        label.name.clone()
    } else {
        plain::fit_middle(&label.short_name, columns)
    }
}

fn badge_width(number: usize) -> f32 {
    (number.to_string().len() as f32 * SMALL_CHAR + 5.0).max(BADGE_HEIGHT)
}

/// A number on a disc whose middle is at `x`, `y`.
fn badge(number: usize, x: f32, y: f32, width: f32) -> [Node; 2] {
    let disc = Node::rect("badge", x - width / 2.0, y - BADGE_HEIGHT / 2.0, width, BADGE_HEIGHT);
    let (class, y) =
        if width < badge_width(number) { ("number tight", y - 1.0) } else { ("number", y - 0.3) };
    [disc.at("rx", BADGE_HEIGHT / 2.0), Node::label(class, x, y, number.to_string())]
}
