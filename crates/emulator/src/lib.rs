//! Stands in for the AMD GPU driver and chip, under an unmodified HSA runtime.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod driver;
pub mod gpu;
