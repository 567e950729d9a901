//! Steps from one container to the next, in bytes that no table describes.

use alloc::{format, vec, vec::Vec};
use core::ops::Range;
use core::task::Poll;

use super::budget::Expansion;
use super::search::{self, Format, Search};
use super::task::{Enclosure, Step, Task};
use super::unit::Payload;
use super::{BundleEntry, bundle, compressed, guess, offload};
use crate::binary::elf::Elf;
use crate::binary::source::Window;
use crate::model::{Cause, Foreign, Problem};

/// Bytes of a file that are still to be searched.
pub(super) struct Region {
    pub range: Range<u64>,
    pub search: Search,
    /// Whether only zeros may stand between containers, as in `.hip_fatbin`.
    pub packed: bool,
}

impl Region {
    /// Finds the next container, and gives its tasks followed by the rest of the region.
    pub fn advance(
        mut self,
        file: Window,
        enclosure: &Enclosure,
        expansion: &mut Expansion,
    ) -> Result<Vec<Task>, Problem> {
        let Poll::Ready(found) = self.search.next(file, self.range.clone())? else {
            return Ok(vec![enclosure.task(file, Step::Search(self))]);
        };
        let mut tasks = Vec::new();
        if self.packed {
            let before =
                file.take(found.map_or(self.range.end, |(start, _)| start)).skip(self.range.start);
            if let Some(stray) = search::first_non_zero(before)?.map(|offset| before.skip(offset)) {
                let cause = Cause::malformed("the fat binary has bytes that start no bundle");
                tasks.push(enclosure.damaged(stray, stray.problem(cause)));
                self.packed = false;
            }
        }
        let Some((start, format)) = found else { return Ok(tasks) };

        let rest = file.skip(start);
        let opened = open_container(rest, format, enclosure, expansion, &mut tasks);
        if let Err(problem) = &opened {
            tasks.push(enclosure.damaged(rest, problem.clone()));
        }
        // Where a damaged container ends is unknown, so the search goes on inside it.
        self.packed &= opened.as_ref().is_ok_and(|container| container.is_whole);
        self.range.start = start + opened.map_or(1, |container| container.size);
        tasks.push(enclosure.task(file, Step::Search(self)));
        Ok(tasks)
    }
}

struct Container {
    size: u64,
    is_whole: bool,
}

/// Adds the tasks of the container at the start of `rest`.
fn open_container(
    rest: Window,
    format: Format,
    enclosure: &Enclosure,
    expansion: &mut Expansion,
    tasks: &mut Vec<Task>,
) -> Result<Container, Problem> {
    let (size, payload) = match format {
        Format::Elf => {
            let elf = Elf::parse(rest)?;
            // Reading it again must meet the same fault, so its window stays open.
            let window = if elf.lost_sections.is_some() { rest } else { elf.window };
            tasks.push(enclosure.task(window, Step::Yield(Payload::Elf)));
            return Ok(Container { size: elf.window.size, is_whole: elf.lost_sections.is_none() });
        }
        Format::Compressed => compressed::Header::parse(rest, expansion)
            .map(|header| (header.total_size, Payload::Compressed(header)))?,
        Format::Bundle => {
            return open_entries(rest, bundle::entries(rest)?, true, enclosure, tasks);
        }
        Format::Offload => {
            return open_entries(rest, offload::entries(rest)?, false, enclosure, tasks);
        }
    };
    tasks.push(enclosure.task(rest.take(size), Step::Yield(payload)));
    Ok(Container { size, is_whole: true })
}

fn open_entries(
    rest: Window,
    (entries, table_end): (Vec<BundleEntry>, u64),
    is_bundle: bool,
    enclosure: &Enclosure,
    tasks: &mut Vec<Task>,
) -> Result<Container, Problem> {
    let inner = enclosure.deeper(rest)?;
    let entries = bundle::without_empty(rest, entries);
    let mut container = Container { size: table_end, is_whole: true };
    let mut images = Vec::new();
    for (index, BundleEntry { offset, size, id }) in entries.iter().enumerate() {
        let what = format!("the entry {id}");
        let image = rest
            .part(*offset, *size, if is_bundle { &what } else { "the offload image" })
            .and_then(|image| {
                // Blaming the entry that runs into the next keeps the next readable,
                // and reads no byte twice.
                let overlaps = *offset < table_end
                    || entries.get(index + 1).is_some_and(|next| next.offset < offset + size);
                if overlaps {
                    Err(image.problem(Cause::malformed(format!("{what} overlaps another"))))
                } else {
                    Ok(image)
                }
            });
        container.is_whole &= image.is_ok();
        let bundle_id = if is_bundle { Some(id.clone()) } else { inner.bundle_id.clone() };
        let entry = Enclosure { bundle_id, ..inner.clone() };
        tasks.push(match image {
            Ok(image) => {
                container.size = container.size.max(offset + size);
                match id {
                    _ if id.starts_with("host-") => continue,
                    _ if id.contains("nvptx") => {
                        entry.task(image, Step::Yield(Payload::Foreign(Foreign::Nvidia)))
                    }
                    _ => {
                        images.push((image.start..image.start + image.size, id.as_str()));
                        entry.task(image, Step::Image)
                    }
                }
            }
            Err(problem) => {
                // Or the search would find the same object again, bare.
                container.size =
                    container.size.max(if *offset < rest.size { offset + 1 } else { 0 });
                entry.damaged(rest.skip(*offset), problem)
            }
        });
    }
    rest.source.expect(&|file, take| guess::listed_parts(file, &images, take));
    Ok(container)
}
