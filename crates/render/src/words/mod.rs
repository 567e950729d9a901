//! One set of words for the terminal, the page and every export.

pub mod describe;
pub mod found_in;
pub mod hip_log;
pub mod loads;
pub mod members;
pub mod remarks;
pub mod trace;
pub mod values;

fn shape([x, y, z]: [u32; 3], [width, height, depth]: [impl std::fmt::Display; 3]) -> String {
    format!("grid {x},{y},{z} group {width},{height},{depth}")
}
