//! The words for a comparison of two layouts, and the report on two whole inputs.

mod builder;
mod json;
mod markdown;
mod message;
mod report;
mod rows;
mod sides;
mod text;
mod topics;
mod verdict;

pub use json::json;
pub use markdown::{markdown, report_markdown};
pub use report::{Entry, Report, projection_note};
pub use rows::{Row, counts, rows};
pub use text::text;
pub use topics::Topic;
pub use verdict::{Verdict, verdict};
