//! The words for a comparison of two layouts, and the report on two whole inputs.

mod message;
mod report;
mod rows;
mod sides;
mod topics;
mod verdict;

pub use report::{Entry, Report};
pub use rows::{Row, counts, rows};
pub use topics::Topic;
pub use verdict::{Verdict, verdict};
