//! Holds each parser to its invariants. The fuzzer and the seeded tests call the same functions.

pub mod build;
mod fixtures;
mod invariants;
pub mod read;
pub mod targets;
pub mod tools;
