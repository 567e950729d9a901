//! Drawings as trees of SVG elements, which the page mounts and a file spells out.
//! Their look comes from `style.css` and `colours.css`, by class.

mod bytes;
mod frame;
mod glyph;
mod marks;
mod node;
mod overview;
mod ribbons;
mod words;

pub use bytes::{View, bytes};
pub use glyph::{patterns, swatch};
pub use marks::Marks;
pub use node::Node;
pub use overview::{overview, thumbnail};
pub use ribbons::ribbons;
