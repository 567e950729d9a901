//! Captured bytes of a segment, as the values of its fields. `docs/decode.md` describes it.

mod capture;

pub use capture::Capture;
