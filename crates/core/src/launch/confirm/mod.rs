//! Proving a layout on a device: what to send a probe, and what its answer shows.
//!
//! The probe runs in place of the kernel, under the kernel's segment size, user SGPRs and preload.
//! `kernarg-hsa` holds its code and dispatches it.

mod checks;
mod outcome;
mod pattern;
mod probe;

pub use checks::{Bench, Loaded, confirm};
pub use outcome::{Check, Confirmation, Mismatch, Report, Status, Topic, Verdict};
pub use pattern::StandIn;
pub use probe::{Call, Family, Orders, Seen};
