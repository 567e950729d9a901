//! AOTriton's kernel archives: `AKS2`, three 32-bit numbers, then one xz stream.
//!
//! The numbers are the expanded size, a count, and the size of the directory that the stream
//! starts with. The code objects follow the directory.

use alloc::{vec, vec::Vec};

use super::budget::Metered;
use super::file_names::member_name;
use super::packed::Packed;
use super::stream::Packing;
use super::task::{Enclosure, Step, Task};
use crate::binary::codec::Codec;
use crate::binary::source::Window;
use crate::model::{Cause, Problem, le, limits};

const WHAT: &str = "the AOTriton archive";
const HEADER_SIZE: u64 = 16;
/// Shared memory, threads, the image's offset and size, and the size of the name that follows.
const ENTRY_SIZE: u64 = 20;

#[derive(Clone, Copy)]
pub(super) struct Directory {
    count: u64,
    size: u64,
}

/// The header has zeros, so text that starts with these letters is not taken for one.
pub(super) fn is_aks2(head: &[u8]) -> bool {
    head.starts_with(b"AKS2") && head.get(11).is_none_or(|&byte| byte == 0)
}

pub(super) fn open(file: Window, enclosure: &Enclosure, _: &Metered) -> Result<Vec<Task>, Problem> {
    let header = file.read(0, HEADER_SIZE + 1, WHAT)?;
    let directory = Directory { count: le(&header, 8, 4), size: le(&header, 12, 4) };
    limits::ARCHIVE_MEMBERS.check(directory.count).map_err(|cause| file.problem(cause))?;
    let stream = file.skip(HEADER_SIZE);
    let packed =
        Packed { directory: Some(directory), ..Packed::new(Packing::of(Codec::Xz, stream)) };
    Ok(vec![enclosure.task(stream, Step::Expand(packed))])
}

impl Directory {
    pub fn open(self, expanded: Window, enclosure: &Enclosure) -> Result<Vec<Task>, Problem> {
        let mut table = expanded.part(0, self.size, WHAT)?;
        let images = expanded.skip(self.size);
        let mut tasks = Vec::new();
        for _ in 0..self.count {
            let entry = table.read(0, ENTRY_SIZE, WHAT)?;
            let (offset, size) = (le(&entry, 8, 4), le(&entry, 12, 4));
            let name = table.part(ENTRY_SIZE, le(&entry, 16, 4), WHAT)?;
            table = table.skip(ENTRY_SIZE + name.size);
            let name = name.take(limits::PATH_LENGTH.max).bytes()?;
            let member =
                enclosure.of_member(&member_name(name.strip_suffix(b"\0").unwrap_or(&name)));
            match images.part(offset, size, "a code object") {
                // A variant that did not compile has an entry and no image.
                Ok(_) if size == 0 => {}
                Ok(image) => tasks.push(member.task(image, Step::Image)),
                Err(problem) => tasks.push(member.damaged(images.skip(offset), problem)),
            }
        }
        if table.size > 0 {
            let cause = Cause::malformed("the AOTriton archive lists more than it counts");
            tasks.push(enclosure.damaged(table, table.problem(cause)));
        }
        Ok(tasks)
    }
}
