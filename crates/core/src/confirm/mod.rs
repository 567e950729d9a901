//! Proving a layout on a device.

mod report;

pub use report::{Report, Verdict};
