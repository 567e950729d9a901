//! A target for each parser.

mod binary;
mod device;
mod host;
mod saved;
mod trace;
mod values;
mod written;

pub use binary::{CONTAINERS, INSTRUCTIONS, METADATA};
pub use device::{HOSTCALL, PRINTF};
pub use host::HOST;
pub use saved::LINK;
pub use trace::TRACE;
pub use values::{DUMP, LOG};
pub use written::{PASTED, SIGNATURE};

pub struct Target {
    /// Panics if an invariant fails. Gives whether the parser accepted the input.
    pub run: fn(&[u8]) -> bool,
    /// Inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().into()).collect()
}
