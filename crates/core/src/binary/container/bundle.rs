//! Clang offload bundles: the magic, a count, then for each entry its offset, size and id.

use alloc::{string::String, vec::Vec};

use super::BundleEntry;
use crate::binary::elf;
use crate::binary::source::{CachedStart, Window};
use crate::model::{Cause, Problem, le, limits};

pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 24;
/// One read of so much has the entries of some fifteen targets.
const USUAL_TABLE: u64 = 1024;
const LONGEST_ID: u64 = limits::BUNDLE_ID.max;

/// Whether the magic starts a table. It also stands in section names and in the runtime's strings.
pub(super) fn is_plausible(head: &[u8]) -> bool {
    (1..=limits::BUNDLE_ENTRIES.max).contains(&le(head, 24, 8))
        && (1..=LONGEST_ID).contains(&le(head, 48, 8))
        && head.get(56).is_some_and(u8::is_ascii_lowercase)
}

/// The entries in file order, and where the table ends.
pub(super) fn entries(bundle: Window) -> Result<(Vec<BundleEntry>, u64), Problem> {
    const WHAT: &str = "the offload bundle's table";
    let start = CachedStart::read(bundle, USUAL_TABLE)?;
    let bundle = Window { source: &start, ..bundle };
    let count = le(&bundle.read(0, HEADER_SIZE, WHAT)?, MAGIC.len(), 8);
    limits::BUNDLE_ENTRIES.check(count).map_err(|cause| bundle.problem(cause))?;

    let mut entries = Vec::new();
    let mut position = HEADER_SIZE;
    for _ in 0..count {
        let fields = bundle.read(position, ENTRY_SIZE, WHAT)?;
        let id_len = le(&fields, 16, 8);
        if !(1..=LONGEST_ID).contains(&id_len) {
            return Err(bundle
                .skip(position)
                .problem(Cause::malformed("an offload bundle's entry has no valid id")));
        }
        let id = String::from_utf8_lossy(&bundle.read(position + ENTRY_SIZE, id_len, WHAT)?)
            .into_owned();
        entries.push(BundleEntry { offset: le(&fields, 0, 8), size: le(&fields, 8, 8), id });
        position += ENTRY_SIZE + id_len;
    }
    entries.sort_by_key(|entry| entry.offset);
    Ok((entries, position))
}

/// Drops empty entries, such as the host's. One that points at a code object which no other entry
/// claims has lost its size, and stays to be reported.
pub(super) fn without_empty(container: Window, mut entries: Vec<BundleEntry>) -> Vec<BundleEntry> {
    let claimed: Vec<u64> =
        entries.iter().filter(|entry| entry.size > 0).map(|entry| entry.offset).collect();
    let is_orphan = |offset: u64| {
        claimed.binary_search(&offset).is_err()
            && container.skip(offset).take(20).bytes().is_ok_and(|head| elf::is_amdgpu(&head))
    };
    entries.retain(|entry| {
        entry.size > 0 || !entry.id.starts_with("host-") && is_orphan(entry.offset)
    });
    entries
}
