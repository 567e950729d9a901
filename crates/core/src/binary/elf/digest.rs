//! Tells copies of a kernel from kernels that only share a name.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use object::LittleEndian as LE;
use object::elf;

use super::Elf;
use crate::binary::source::Window;
use crate::model::abi::Hidden;
use crate::model::arg_lists::ArgLists;
use crate::model::{Descriptor, Kernel, Problem};

const CHUNK: u64 = 1 << 20;
/// The descriptor's distance to the entry, which differs between copies.
const ENTRY_OFFSET: core::ops::Range<u64> = 16..24;

impl Elf<'_> {
    /// For each kernel, a hash of its code and descriptor. Where it can reach other functions or
    /// data, or prints by the metadata's formats, the hash is of all that a loader takes.
    pub fn digests(&self, kernels: &[Kernel], args: &ArgLists) -> Result<Vec<u64>, Problem> {
        let symbols: Vec<_> = kernels.iter().map(|kernel| kernel.symbol.as_deref()).collect();
        let parts = self.kernel_code(&symbols).into_iter().zip(self.find_symbols(&symbols));
        let mut whole = None;
        // Kernels whose code has no stated end would each be read to the end of the segment.
        let mut room = 2 * self.window.size;
        let mut digests = Vec::new();
        for (place, (code, descriptor)) in parts.enumerate() {
            let prints =
                args.of(place).iter().any(|it| it.kind.hidden() == Some(Hidden::PrintfBuffer));
            let own = match code.zip(descriptor).filter(|(code, _)| !prints && code.size <= room) {
                Some((code, descriptor)) => {
                    room -= code.size;
                    self_contained(code, self.window.skip(descriptor).take(Descriptor::SIZE))?
                }
                None => None,
            };
            digests.push(match own.or(whole) {
                Some(digest) => digest,
                None => *whole.insert(self.digest_of_loaded()?),
            });
        }
        Ok(digests)
    }

    /// Whether a kernel may reach other functions or data.
    pub(super) fn reaches_out(&self, symbol: &str) -> bool {
        let code = self.kernel_code(&[Some(symbol)]).pop().flatten();
        code.and_then(|code| code.bytes().ok()).is_none_or(|bytes| reads_pc(&bytes))
    }

    fn digest_of_loaded(&self) -> Result<u64, Problem> {
        let loaded = self.segments.iter().filter(|it| it.p_type.get(LE) == elf::PT_LOAD);
        let end = loaded.map(|it| it.p_offset.get(LE) + it.p_filesz.get(LE)).max();
        // The header says where the sections lie, which debug info moves.
        let loaded = self.window.take(end.unwrap_or(u64::MAX)).skip(super::HEADER_SIZE);
        let mut hasher = FixedState::default().build_hasher();
        each_chunk(loaded, |bytes| hasher.write(bytes))?;
        Ok(hasher.finish())
    }
}

/// `None` if the code reads the program counter, as it must to reach anything else.
fn self_contained(code: Window, descriptor: Window) -> Result<Option<u64>, Problem> {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(&descriptor.take(ENTRY_OFFSET.start).bytes()?);
    hasher.write(&descriptor.skip(ENTRY_OFFSET.end).bytes()?);
    let mut reaches_out = false;
    each_chunk(code, |bytes| {
        hasher.write(bytes);
        reaches_out |= reads_pc(bytes);
    })?;
    Ok((!reaches_out).then(|| hasher.finish()))
}

/// `s_getpc_b64` is opcode 0x1c of SOP1 on gfx8 and gfx9, 0x1f before and on gfx10, and then 0x47.
fn reads_pc(code: &[u8]) -> bool {
    let mut words = code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    words.any(|word| matches!(word & 0xff80_ff00, 0xbe80_1c00 | 0xbe80_1f00 | 0xbe80_4700))
}

fn each_chunk(window: Window, mut take: impl FnMut(&[u8])) -> Result<(), Problem> {
    let starts = (0..window.size).step_by(CHUNK as usize);
    starts
        .map(|start| window.skip(start).take(CHUNK))
        .try_for_each(|chunk| chunk.bytes().map(|bytes| take(&bytes)))
}
