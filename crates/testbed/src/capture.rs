//! Reads what the emulator's `CAPTURE` switch wrote.

use std::fs;
use std::path::Path;

/// The bytes of one dispatch, as the device found them.
#[derive(Debug)]
pub struct Captured {
    pub packet: Vec<u8>,
    pub kernarg: Vec<u8>,
}

/// Every dispatch in the file, in order.
pub fn captured(path: &Path) -> Vec<Captured> {
    let text = fs::read_to_string(path).expect("a dispatch was captured");
    let lines = text.lines().map(|line| line.split_once(' ').unwrap());
    let bytes = |digits| hex::decode(digits).unwrap();
    lines
        .map(|(packet, kernarg)| Captured { packet: bytes(packet), kernarg: bytes(kernarg) })
        .collect()
}
