//! Whole results of the commands, as text, Markdown and JSON.

pub mod confirmation;
pub mod decoded;
pub mod diff;
pub mod findings;
pub mod host;
pub mod json;
pub mod launches;
pub mod listing;
pub mod metadata;
