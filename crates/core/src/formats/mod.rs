//! What Kernarg writes and reads back.

pub mod json;
mod layout_file;
pub mod link;
mod patch;
pub mod trace;
mod type_table;

pub use layout_file::{LayoutFile, SavedObject};
pub use patch::Patch;
