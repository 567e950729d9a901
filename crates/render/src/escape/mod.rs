//! Keeps text from a file as text, wherever it is shown.

pub mod markdown;
pub mod plain;
pub(crate) mod spreadsheet;
