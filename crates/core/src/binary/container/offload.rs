//! LLVM offload binaries, which OpenMP and clang's newer HIP driver wrap device images in.

use alloc::{string::String, vec::Vec};

use super::BundleEntry;
use crate::binary::source::Window;
use crate::model::{Cause, Problem, le, limits};

pub(crate) const MAGIC: &[u8] = b"\x10\xff\x10\xad";
const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 40;
/// The image kind that has no magic of its own.
const IMAGE_PTX: u64 = 5;
const FLAG_NO_IMAGE: u64 = 1;

pub(super) fn is_plausible(head: &[u8]) -> bool {
    matches!(le(head, 4, 4), 1 | 2)
        && le(head, 16, 8) == HEADER_SIZE
        && le(head, 8, 8) >= HEADER_SIZE + ENTRY_SIZE
}

/// The images, and where the table ends. Only PTX gets an id: the others say what they are.
pub(super) fn entries(binary: Window) -> Result<(Vec<BundleEntry>, u64), Problem> {
    const WHAT: &str = "the offload binary's table";
    let header = binary.read(0, HEADER_SIZE, WHAT)?;
    let (version, table) = (le(&header, 4, 4), le(&header, 16, 8));
    let count = match version {
        1 => 1,
        2 => le(&header, 24, 8),
        _ => {
            return Err(binary.problem(Cause::malformed(alloc::format!(
                "an offload binary has the unknown version {version}"
            ))));
        }
    };
    limits::BUNDLE_ENTRIES.check(count).map_err(|cause| binary.problem(cause))?;

    let bytes = binary.read(table, count * ENTRY_SIZE, WHAT)?;
    let with_image = bytes
        .chunks(ENTRY_SIZE as usize)
        .filter(|entry| version == 1 || le(entry, 4, 4) & FLAG_NO_IMAGE == 0);
    let mut entries: Vec<_> = with_image
        .map(|entry| {
            let id = if le(entry, 0, 2) == IMAGE_PTX { "nvptx".into() } else { String::new() };
            BundleEntry { offset: le(entry, 24, 8), size: le(entry, 32, 8), id }
        })
        .collect();
    entries.sort_by_key(|entry| entry.offset);
    Ok((entries, table + count * ENTRY_SIZE))
}
