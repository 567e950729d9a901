//! RPM packages: a lead, a signature, a header, then a cpio archive that is usually compressed.

use alloc::{vec, vec::Vec};

use super::budget::Metered;
use super::scan::FILE_HEAD_SIZE;
use super::task::{Enclosure, Step, Task};
use super::{archive, host};
use crate::binary::codec::Codec;
use crate::binary::source::Window;
use crate::model::{Cause, Foreign, Problem};

const WHAT: &str = "the RPM package";
const LEAD_SIZE: u64 = 96;
const HEADER_MAGIC: &[u8] = b"\x8e\xad\xe8\x01";
/// Of a header's start, and of each entry in its index.
const ROW_SIZE: u64 = 16;

pub(super) fn is_rpm(head: &[u8]) -> bool {
    head.starts_with(b"\xed\xab\xee\xdb")
}

pub(super) fn open(file: Window, enclosure: &Enclosure, _: &Metered) -> Result<Vec<Task>, Problem> {
    let header_start = header_end(file, LEAD_SIZE)?.next_multiple_of(8);
    let payload_start = header_end(file, header_start)?;
    file.part(0, payload_start + 1, WHAT)?;
    let payload = file.skip(payload_start);
    let head = payload.take(FILE_HEAD_SIZE).bytes()?;
    if Codec::of(&head).is_some() || archive::is_cpio(&head) {
        return Ok(vec![enclosure.task(payload, Step::File)]);
    }
    let compression = match host::identify(&head) {
        Some(Foreign::Package(name)) => name,
        _ => "an unknown method".into(),
    };
    Err(payload.problem(Cause::Io(alloc::format!(
        "this RPM package is compressed with {compression}. Unpack it, and open the folder"
    ))))
}

/// A header states, big-endian, how many entries its index has and how many bytes follow that.
fn header_end(file: Window, start: u64) -> Result<u64, Problem> {
    let row = file.read(start, ROW_SIZE, WHAT)?;
    if !row.starts_with(HEADER_MAGIC) {
        return Err(file.skip(start).problem(Cause::malformed("an RPM header is invalid")));
    }
    let number =
        |at: usize| row[at..at + 4].iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    Ok(start + ROW_SIZE * (1 + number(8)) + number(12))
}
