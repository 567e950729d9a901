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
    parse(&fs::read_to_string(path).expect("a dispatch was captured")).collect()
}

/// The first dispatch so far whose grid has this width. Others may be the runtime's own copies.
pub fn captured_grid(path: &Path, width: u32) -> Option<Captured> {
    parse(&fs::read_to_string(path).ok()?).find(|it| it.packet[12..16] == width.to_le_bytes())
}

/// Leaves out a line that is still being written.
fn parse(text: &str) -> impl Iterator<Item = Captured> {
    let lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
    let bytes = |digits| hex::decode(digits).unwrap();
    lines.map(move |line| {
        let (packet, kernarg) = line.split_once(' ').unwrap();
        Captured { packet: bytes(packet), kernarg: bytes(kernarg) }
    })
}
