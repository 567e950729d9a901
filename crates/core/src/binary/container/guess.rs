//! Guesses which parts of plain bundles a listing reads, for [`Source::expect`].

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use memchr::memmem;

use super::bundle;
use crate::binary::source::{Parts, Window};
use crate::binary::{Source, elf};
use crate::model::target;

/// Bundles are aligned to it, and a table or a section table seldom takes more.
const PAGE: u64 = 4096;

/// Where a code object lies, and its id.
type Image<Id> = (Range<u64>, Id);

/// Gives `take` the parts of these images, and then those of each bundle that follows at once.
pub(super) fn listed_parts(file: &dyn Source, images: &[Image<&str>], take: &mut Parts) {
    let file = Window::whole(file);
    let mut end = images.last().map(|(range, _)| range.end);
    let mut flow = take(parts_of(file, images));
    while flow.is_continue()
        && let Some(images) = end.and_then(|end| following(file.skip(end)))
    {
        end = images.last().map(|(range, _)| range.end);
        flow = take(parts_of(file, &images));
    }
}

fn following(rest: Window) -> Option<Vec<Image<String>>> {
    let head = rest.take(2 * PAGE).bytes().ok()?;
    let start =
        memmem::find(&head, bundle::MAGIC).filter(|&at| bundle::is_plausible(&head[at..]))?;
    let rest = rest.skip(start as u64);
    let (entries, _) = bundle::entries(rest.take(PAGE)).ok()?;
    let image = |entry: super::BundleEntry| {
        let image = rest.part(entry.offset, entry.size, "").ok()?;
        Some((image.start..image.start + image.size, entry.id))
    };
    let images: Vec<_> =
        entries.into_iter().filter(|entry| entry.size > 0).map(image).collect::<Option<_>>()?;
    // The search takes no byte twice either.
    images.is_sorted_by(|(a, _), (b, _)| a.end <= b.start).then_some(images)
}

/// The start of each image, and the section table at its end. All targets mostly have the same
/// kernels, so the first stands for all.
fn parts_of(file: Window, images: &[Image<impl AsRef<str>>]) -> Vec<Range<u64>> {
    let [(first, _), _, ..] = images else { return Vec::new() };
    let first = file.take(first.end).skip(first.start);
    let Ok((notes, descriptors)) = elf::ends_of_notes_and_descriptors(first) else {
        return Vec::new();
    };
    let parts = |(range, id): (&Range<u64>, &str)| {
        let may_preload = id.find("gfx").is_none_or(|at| target::may_preload(&id[at..]));
        let head = if may_preload { descriptors } else { notes }.min(range.end - range.start);
        let head_end = (range.start + head + head / 64 + PAGE).min(range.end);
        [range.start..head_end, range.end.saturating_sub(PAGE).max(head_end)..range.end]
    };
    images.iter().map(|(range, id)| (range, id.as_ref())).flat_map(parts).collect()
}
