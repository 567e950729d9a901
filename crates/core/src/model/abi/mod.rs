//! The facts of the AMDHSA kernarg ABI: value kinds, and the implicit block of each version.

mod implicit;
mod kind;

pub use implicit::{Abi, Field, Hidden, Presence, Slot};
pub use kind::{Role, ValueKind};
