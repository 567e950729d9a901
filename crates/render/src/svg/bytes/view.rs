//! The choices for one byte diagram.

use kernarg_core::confirm::Report;
use kernarg_core::loads::Loads;

use crate::svg::Marks;

/// How a diagram is shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The room that there is, in pixels. Cells narrow to fit; text keeps its size.
    pub width: f32,
    pub row_height: f32,
    /// An index into [`Diagram::parts`](crate::diagram::Diagram::parts).
    pub selected: Option<usize>,
    /// Whether folds can be clicked open.
    pub interactive: bool,
    /// What became of each field, if this is one side of a comparison.
    pub marks: Option<Marks>,
    /// Marks the fields that a device confirmed or failed. Show [`crate::report::sentence`] too.
    pub report: Option<Report>,
    /// Underlines the bytes that the code loads. Show [`crate::loads::sentence`] too.
    pub loads: Option<Loads>,
    /// Captured values by argument, shown under the names. Show [`crate::values::remarks`] too.
    pub values: Option<Vec<Option<String>>>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            width: 760.0,
            row_height: 32.0,
            selected: None,
            interactive: false,
            marks: None,
            report: None,
            loads: None,
            values: None,
        }
    }
}
