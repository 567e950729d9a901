//! Records what each dispatch sent: a line with the packet and the kernarg segment, in hex.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::kfd::{descriptor, packet};
use super::memory::Memory;
use super::say;
use crate::gpu::Fault;

pub fn append(path: &Path, memory: &Memory, slot: u64) {
    // A packet that points nowhere is for the chip to refuse.
    let Ok(line) = line(memory, slot) else { return };
    let file = File::options().append(true).create(true).open(path);
    if let Err(error) = file.and_then(|mut file| file.write_all(line.as_bytes())) {
        say(format_args!("cannot record the dispatch in {}: {error}", path.display()));
    }
}

fn line(memory: &Memory, slot: u64) -> Result<String, Fault> {
    let kernel = memory.load_u64(slot + packet::KERNEL_OBJECT)?;
    let size = memory.load_u32(kernel.wrapping_add(descriptor::KERNARG_SIZE))?;
    let kernarg = memory.load_bytes(memory.load_u64(slot + packet::KERNARG)?, size)?;
    let packet = memory.load_bytes(slot, packet::SIZE as u32)?;
    Ok(format!("{} {}\n", hex::encode(packet), hex::encode(kernarg)))
}
