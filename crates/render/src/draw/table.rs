//! The field table's rows. Fields that differ only in their axis share one.

use std::ops::Range;

use kernarg_core::PartKind;

use crate::draw::diagram::Diagram;
use crate::words::describe::stem_of_axes;

/// A line of the field table.
#[non_exhaustive]
pub struct TableRow {
    /// Indices into [`Diagram::parts`].
    pub parts: Range<usize>,
    /// Of its first byte.
    pub offset: u32,
    /// `8`, or `3×4`.
    pub size: String,
    /// Without the axes, which are then `xyz`.
    pub name: String,
    /// The axes that it stands for, if it joins a field's x, y and z.
    pub axes: &'static str,
}

/// The field table of a diagram.
pub fn rows(diagram: &Diagram) -> Vec<TableRow> {
    let mut rows = Vec::new();
    let mut index = 0;
    while let Some(part) = diagram.parts.get(index) {
        let (count, size, name, axes) = match axes_stem(diagram, index) {
            Some(stem) => (3, format!("3×{}", part.size), stem, "xyz"),
            None => (1, part.size.to_string(), diagram.labels[index].name.as_str(), ""),
        };
        rows.push(TableRow {
            parts: index..index + count,
            offset: part.offset,
            size,
            name: name.into(),
            axes,
        });
        index += count;
    }
    rows
}

/// `block_count_`, if its x, y and z stand side by side from `index`.
fn axes_stem<'a>(diagram: &'a Diagram, index: usize) -> Option<&'a str> {
    let stem = stem_of_axes(diagram.labels[index..].first_chunk()?.each_ref())?;
    let parts = &diagram.parts[index..index + 3];
    let in_step = parts
        .windows(2)
        .all(|pair| pair[0].end() == pair[1].offset && pair[0].size == pair[1].size);
    let are_hidden = parts.iter().all(|part| match part.kind {
        PartKind::Arg(arg) => diagram.layout.args[arg].kind.hidden().is_some(),
        PartKind::Gap(_) => false,
    });
    (in_step && are_hidden).then_some(stem)
}
