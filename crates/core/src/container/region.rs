//! Steps from one container to the next, in bytes that no table describes.

use alloc::{format, vec::Vec};
use core::ops::Range;

use super::budget::Expansion;
use super::search::{self, Format, Search};
use super::task::{Place, Steps, Task, damaged};
use super::unit::Payload;
use super::{Entry, bundle, compressed, offload};
use crate::elf::Elf;
use crate::source::Window;
use crate::{Cause, Foreign, Problem};

/// Bytes of a file that are still to be searched.
pub(super) struct Region {
    pub range: Range<u64>,
    pub search: Search,
    /// Whether only zeros may stand between containers, as in `.hip_fatbin`.
    pub packed: bool,
}

impl Region {
    /// Finds the next container, and gives its tasks followed by the rest of the region.
    pub fn advance<'a>(
        mut self,
        file: Window<'a>,
        place: &Place,
        expansion: &mut Expansion,
    ) -> Result<Steps<'a>, Problem> {
        let found = self.search.next(file, self.range.clone())?;
        let mut steps = Vec::new();
        if self.packed {
            let before =
                file.take(found.map_or(self.range.end, |(start, _)| start)).skip(self.range.start);
            if let Some(stray) = search::first_non_zero(before)?.map(|offset| before.skip(offset)) {
                let cause = Cause::malformed("the fat binary has bytes that start no bundle");
                steps.push((damaged(stray, stray.problem(cause)), place.clone()));
                self.packed = false;
            }
        }
        let Some((start, format)) = found else { return Ok(steps) };

        let rest = file.skip(start);
        let opened = open_container(rest, format, place, expansion, &mut steps);
        if let Err(problem) = &opened {
            steps.push((damaged(rest, problem.clone()), place.clone()));
        }
        // Where a damaged container ends is unknown, so the search goes on inside it.
        self.packed &= opened.as_ref().is_ok_and(|container| container.is_whole);
        self.range.start = start + opened.map_or(1, |container| container.size);
        steps.push((Task::Region(file, self), place.clone()));
        Ok(steps)
    }
}

struct Container {
    size: u64,
    is_whole: bool,
}

/// Adds the tasks of the container at the start of `rest`.
fn open_container<'a>(
    rest: Window<'a>,
    format: Format,
    place: &Place,
    expansion: &mut Expansion,
    steps: &mut Steps<'a>,
) -> Result<Container, Problem> {
    let (size, payload) = match format {
        Format::Elf => {
            let elf = Elf::parse(rest)?;
            // Reading it again must meet the same fault, so its window stays open.
            let window = if elf.lost_sections.is_some() { rest } else { elf.window };
            steps.push((Task::Yield(window, Payload::Elf), place.clone()));
            return Ok(Container { size: elf.window.size, is_whole: elf.lost_sections.is_none() });
        }
        Format::Compressed => compressed::Header::parse(rest, expansion)
            .map(|header| (header.total_size, Payload::Compressed(header)))?,
        Format::Bundle => return open_entries(rest, bundle::entries(rest)?, true, place, steps),
        Format::Offload => return open_entries(rest, offload::entries(rest)?, false, place, steps),
    };
    steps.push((Task::Yield(rest.take(size), payload), place.clone()));
    Ok(Container { size, is_whole: true })
}

fn open_entries<'a>(
    rest: Window<'a>,
    (entries, table_end): (Vec<Entry>, u64),
    is_bundle: bool,
    place: &Place,
    steps: &mut Steps<'a>,
) -> Result<Container, Problem> {
    let inner = place.deeper(rest)?;
    let entries = bundle::without_empty(rest, entries);
    let mut container = Container { size: table_end, is_whole: true };
    for (index, Entry { offset, size, id }) in entries.iter().enumerate() {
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
        let task = match image {
            Ok(image) => {
                container.size = container.size.max(offset + size);
                match id {
                    _ if id.starts_with("host-") => continue,
                    _ if id.contains("nvptx") => {
                        Task::Yield(image, Payload::Foreign(Foreign::Nvidia))
                    }
                    _ => Task::Image(image),
                }
            }
            Err(problem) => {
                // Or the search would find the same object again, bare.
                container.size =
                    container.size.max(if *offset < rest.size { offset + 1 } else { 0 });
                damaged(rest.skip(*offset), problem)
            }
        };
        steps.push((
            task,
            Place {
                bundle_id: if is_bundle { Some(id.clone()) } else { inner.bundle_id.clone() },
                ..inner.clone()
            },
        ));
    }
    Ok(container)
}
