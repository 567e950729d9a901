//! Box drawing: stacks strips of cells, and joins their edges.

use anstyle::Style;

use super::DIM;
use crate::draw::diagram::ROW_BYTES;

/// Columns left of the boxes: the widest offset and a space.
pub const GUTTER: usize = 9;
/// Columns for a byte, its left edge included.
pub const PITCH: usize = 4;
const BYTES: usize = ROW_BYTES as usize;

/// One lane of one row.
pub struct Strip {
    pub gutter: String,
    /// From left to right, with as many lines each.
    pub cells: Vec<Cell>,
}

pub struct Cell {
    /// Cells with the same owner join into one shape.
    pub owner: usize,
    /// Bytes from the start of the row.
    pub bytes: std::ops::Range<usize>,
    /// Each fills the cell exactly.
    pub lines: Vec<(String, Style)>,
}

type Owners = [Option<usize>; BYTES];

pub fn ruler() -> String {
    let marks: String = (0..BYTES).map(|byte| format!("{byte:>3X} ")).collect();
    format!("{DIM}{:GUTTER$}{}{DIM:#}\n", "", marks.trim_end())
}

pub fn stack(strips: &[Strip]) -> String {
    let mut text = String::new();
    let mut above = [None; BYTES];
    for strip in strips {
        let mut owners = [None; BYTES];
        strip.cells.iter().for_each(|cell| owners[cell.bytes.clone()].fill(Some(cell.owner)));
        text += &rule(&above, &owners);
        for line in 0..strip.cells.first().map_or(0, |cell| cell.lines.len()) {
            text += &content(strip, line);
        }
        above = owners;
    }
    text + &rule(&above, &[None; BYTES])
}

fn content(strip: &Strip, line: usize) -> String {
    let gutter = if line == 0 { strip.gutter.as_str() } else { "" };
    let mut text = format!("{DIM}{gutter:>0$}{DIM:#} ", GUTTER - 1);
    let mut edge = None;
    for cell in &strip.cells {
        if edge != Some(cell.bytes.start) {
            let used = edge.map_or(0, |edge| edge * PITCH + 1);
            text += &(" ".repeat(cell.bytes.start * PITCH - used) + "│");
        }
        let (words, style) = &cell.lines[line];
        text += &format!("{style}{words}{style:#}│");
        edge = Some(cell.bytes.end);
    }
    text + "\n"
}

/// The line between two strips. It is open where one shape goes on.
fn rule(above: &Owners, below: &Owners) -> String {
    /// By the arms that meet: up 1, down 2, left 4, right 8.
    const JOINTS: [char; 16] =
        [' ', '╵', '╷', '│', '╴', '┘', '┐', '┤', '╶', '└', '┌', '├', '─', '┴', '┬', '┼'];
    let at = |owners: &Owners, byte: Option<usize>| *owners.get(byte?)?;
    let mut line = " ".repeat(GUTTER);
    for byte in 0..=BYTES {
        let (left, right) = (byte.checked_sub(1), Some(byte));
        let arms = [
            at(above, left) != at(above, right),
            at(below, left) != at(below, right),
            at(above, left) != at(below, left),
            at(above, right) != at(below, right),
        ];
        line.push(JOINTS[(0..4).map(|arm| usize::from(arms[arm]) << arm).sum::<usize>()]);
        line += &(if arms[3] { "─" } else { " " }).repeat(PITCH - 1);
    }
    line.trim_end().to_owned() + "\n"
}
