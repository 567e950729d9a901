//! Where the names and types of arguments come from.

pub(crate) mod dwarf;
pub mod names;
pub(crate) mod region;
pub mod signature;
pub mod triton;
