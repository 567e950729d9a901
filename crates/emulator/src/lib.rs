//! Stands in for the AMD GPU driver and chip, under an unmodified HSA runtime.

pub mod gpu;
