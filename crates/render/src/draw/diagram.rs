//! The geometry that the page, the SVG and the terminal share: which bytes lie in which row.

use std::ops::Range;

use kernarg_core::{Block, Layout, Member, Part, PartKind};

use crate::words::describe::{self, Label};

/// The bytes in a row of every diagram.
pub const ROW_BYTES: u32 = 16;
/// How many fields are drawn on one byte. Any more are in the table only.
const MAX_LANES: usize = 8;
/// How much of a fold one click opens. The rest folds again.
const UNFOLD_BYTES: u32 = 512 * ROW_BYTES;

/// A layout cut into rows, for any kind of drawing.
#[non_exhaustive]
pub struct Diagram<'a> {
    /// What is drawn.
    pub layout: &'a Layout,
    /// Where the implicit block lies, if there is one.
    pub block: Option<Block>,
    /// Every field and gap.
    pub parts: Vec<Part>,
    /// One for each part.
    pub labels: Vec<Label>,
    /// For each part, whether it shares a byte with another.
    pub overlaps: Vec<bool>,
    /// From the top.
    pub rows: Vec<Row>,
    /// Fields that are left out because too many share their bytes.
    pub undrawn: usize,
}

/// One row, or several that are folded into one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Row {
    /// At most [`ROW_BYTES`] unless the row is folded.
    pub bytes: Range<u32>,
    /// Whether it stands for several rows that are all alike.
    pub folded: bool,
    /// At least one. Fields that overlap get lanes of their own.
    pub lanes: Vec<Vec<Piece>>,
    /// The byte offset and SGPR of each preloaded dword.
    pub preload: Vec<(u32, u32)>,
}

/// As much of a part as lies in one row. A field of no bytes has one piece, of size 0.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Piece {
    /// An index into [`Diagram::parts`].
    pub part: usize,
    /// Of its first byte.
    pub offset: u32,
    /// The bytes that it stands for.
    pub size: u32,
    /// Whether the part began in an earlier row.
    pub resumes: bool,
    /// Whether the part goes on in a later row.
    pub continues: bool,
}

impl<'a> Diagram<'a> {
    /// With rows that are all alike folded.
    pub fn new(layout: &'a Layout) -> Self {
        Self::unfolding(layout, &[])
    }

    /// With the folds that start at the offsets `unfolded` drawn row by row.
    pub fn unfolding(layout: &'a Layout, unfolded: &[u32]) -> Self {
        Self::build(layout, unfolded, true)
    }

    /// For a drawing that does not show members, so that they need not keep their rows.
    pub fn without_members(layout: &'a Layout) -> Self {
        Self::build(layout, &[], false)
    }

    fn build(layout: &'a Layout, unfolded: &[u32], shows_members: bool) -> Self {
        let parts = layout.parts();
        let labels = describe::labels(layout, &parts);
        let lanes = assign_lanes(&parts);
        let undrawn = lanes.iter().filter(|lane| lane.is_none()).count();
        let (size, extent) = (layout.size(), layout.extent());
        let rows =
            Rows { layout, parts: &parts, size, extent, shows_members }.build(&lanes, unfolded);
        Self {
            layout,
            block: layout.block(),
            overlaps: find_overlaps(&parts),
            parts,
            labels,
            rows,
            undrawn,
        }
    }

    /// Where the segment ends, if a field passes that.
    pub fn passed_end(&self) -> Option<u32> {
        Some(self.layout.size()).filter(|&size| size < self.layout.extent())
    }
}

fn assign_lanes(parts: &[Part]) -> Vec<Option<usize>> {
    let mut free_from = [0; MAX_LANES];
    let assign = |part: &Part| {
        if part.size == 0 {
            return Some(0);
        }
        let lane = free_from.iter().position(|&free| free <= part.offset)?;
        free_from[lane] = part.end();
        Some(lane)
    };
    parts.iter().map(assign).collect()
}

fn find_overlaps(parts: &[Part]) -> Vec<bool> {
    let mut overlaps = vec![false; parts.len()];
    let mut furthest: Option<usize> = None;
    for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.size > 0) {
        if let Some(earlier) = furthest.filter(|&earlier| parts[earlier].end() > part.offset) {
            (overlaps[earlier], overlaps[index]) = (true, true);
        }
        furthest = furthest.filter(|&earlier| parts[earlier].end() >= part.end()).or(Some(index));
    }
    overlaps
}

struct Rows<'a> {
    layout: &'a Layout,
    parts: &'a [Part],
    size: u32,
    extent: u32,
    shows_members: bool,
}

fn row_start(offset: u32) -> u32 {
    offset - offset % ROW_BYTES
}

impl Rows<'_> {
    fn build(&self, lanes: &[Option<usize>], unfolded: &[u32]) -> Vec<Row> {
        let preload = self.layout.preload.unwrap_or_default();
        let mut waiting =
            lanes.iter().enumerate().filter_map(|(part, lane)| Some((part, (*lane)?))).peekable();
        let mut active: Vec<(usize, usize)> = Vec::new();
        let mut rows = Vec::new();
        let (mut start, mut open_until) = (0, 0);
        while start < self.extent || waiting.peek().is_some() {
            let row_end = start.saturating_add(ROW_BYTES);
            let is_last = row_end >= self.extent;
            active.retain(|&(part, _)| self.parts[part].end() > start);
            while let Some(next) =
                waiting.next_if(|&(part, _)| is_last || self.parts[part].offset < row_end)
            {
                active.push(next);
            }

            let next_start = waiting.peek().map(|&(part, _)| self.parts[part].offset);
            let mut fold_end =
                self.fold_end(start, &active, next_start).filter(|_| start >= open_until);
            if let Some(end) = fold_end.take_if(|_| unfolded.contains(&start)) {
                open_until = end.min(start.saturating_add(UNFOLD_BYTES));
            }
            let bytes = start..fold_end.unwrap_or(row_end.min(self.extent));
            let mut row = Row {
                bytes: bytes.clone(),
                folded: fold_end.is_some(),
                lanes: vec![Vec::new()],
                preload: Vec::new(),
            };
            for &(index, lane) in &active {
                let part = &self.parts[index];
                let (offset, end) = (part.offset.max(bytes.start), part.end().min(bytes.end));
                row.lanes.resize_with(row.lanes.len().max(lane + 1), Vec::new);
                row.lanes[lane].push(Piece {
                    part: index,
                    offset,
                    size: end - offset,
                    resumes: offset > part.offset,
                    continues: end < part.end(),
                });
            }
            if !row.folded {
                row.preload.extend(
                    (start..row_end)
                        .step_by(4)
                        .filter_map(|offset| Some((offset, preload.sgpr_at(offset)?))),
                );
            }
            rows.push(row);
            start = fold_end.unwrap_or(row_end);
        }
        rows
    }

    /// How far the rows from `start` are all alike, if that is enough to fold.
    fn fold_end(
        &self,
        start: u32,
        active: &[(usize, usize)],
        next_start: Option<u32>,
    ) -> Option<u32> {
        let mut end = next_start.map_or(self.extent, row_start);
        let mut least_rows = 2;
        for part in active.iter().map(|&(part, _)| &self.parts[part]) {
            if let PartKind::Arg(arg) = part.kind {
                // A field keeps its first and last row, which carry its name.
                end = if part.offset < start { end.min(row_start(part.end() - 1)) } else { start };
                least_rows = 3;
                // So does each member keep its first.
                let members = &self.layout.args[arg].members;
                let at = |member: &Member| part.offset.saturating_add(member.offset);
                let next = members.get(members.partition_point(|member| at(member) < start));
                if let Some(next) = next.filter(|_| self.shows_members) {
                    end = end.min(row_start(at(next)));
                }
            } else if part.offset > start {
                return None;
            } else if part.end() < self.extent {
                end = end.min(row_start(part.end()));
            }
        }
        let preloaded = self.layout.preload.unwrap_or_default().bytes();
        if preloaded.end > start {
            end = end.min(row_start(preloaded.start));
        }
        if (start..self.extent).contains(&self.size) {
            end = end.min(row_start(self.size));
        }
        (end.saturating_sub(start) >= least_rows * ROW_BYTES).then_some(end)
    }
}

/// What a reader must know to trust the diagram: what is odd in it, derived, or unknown.
pub fn remarks(diagram: &Diagram) -> Vec<String> {
    let layout = diagram.layout;
    let overlapping = diagram.overlaps.iter().filter(|&&overlaps| overlaps).count();
    let (undrawn, extent, version) =
        (diagram.undrawn, layout.extent(), describe::version(layout.version));
    let remarks = [
        (overlapping > 0).then(|| {
            format!(
                "{overlapping} fields overlap. \
                 Each is drawn where it is declared, one under the other."
            )
        }),
        (undrawn > 0).then(|| format!("Too many share a byte: {undrawn} are in the table only.")),
        diagram
            .passed_end()
            .map(|size| format!("Fields reach byte {extent}, but the segment ends at {size}.")),
        diagram.block.filter(|block| block.abi.is_none()).map(|_| {
            format!(
                "The implicit fields do not follow the {version} block, \
                 so no slots are drawn around them."
            )
        }),
        (layout.completeness != kernarg_core::Completeness::All).then(|| {
            "The text may leave arguments out. What the undescribed bytes hold is unknown.".into()
        }),
        (layout.declared_size.is_none())
            .then(|| "The segment's size is not given. It is drawn to its last field.".into()),
        (layout.preload.is_none() && layout.projected_from.is_none())
            .then(|| "Preload is unknown: no descriptor could be read for this kernel.".into()),
        crate::words::members::source(layout),
    ];
    describe::projection::remarks(layout).into_iter().chain(remarks.into_iter().flatten()).collect()
}
