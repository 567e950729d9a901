//! Draws layouts. The terminal, the page and exported SVG share one geometry and one set of words.

pub mod confirmation;
pub mod describe;
pub mod described;
pub mod diagram;
pub mod diff;
pub mod export;
pub mod findings;
pub mod hip_log;
pub mod holders;
pub mod host;
pub mod json;
pub mod loads;
pub mod markdown;
pub mod members;
pub mod metadata;
pub mod openmp;
pub mod patch;
pub mod plain;
pub mod plan;
pub mod report;
pub mod svg;
pub mod table;
pub mod text;
pub mod values;
