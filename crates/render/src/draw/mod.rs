//! One geometry for a layout, drawn as text or as SVG.

pub mod diagram;
pub mod svg;
pub mod table;
pub mod text;
