//! The emulator, driven by real runtimes and real compiled code.

mod chip;
mod driver;
