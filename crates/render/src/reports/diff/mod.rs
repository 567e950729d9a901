//! The words for a comparison of two layouts, and the report on two whole inputs.

mod json;
mod launch;
mod markdown;
mod members;
mod message;
mod report;
mod rows;
mod sides;
mod text;
mod topics;
mod verdict;

pub use json::json;
pub use markdown::{markdown, report_markdown};
pub use report::{KernelChange, Report, projection_note, unseen_note};
pub use rows::{Row, counts, rows};
pub use text::text;
pub use topics::Topic;
pub use verdict::{Verdict, verdict};
