//! Finds the kernels that differ between two catalogs, which for libraries takes seconds.

use kernarg_core::diff::Item;
use kernarg_core::link::Link;
use kernarg_render::diff::{self, Report};
use kernarg_render::plain::{fit, safe};

use super::protocol::{Change, Changes, Topic};
use crate::state::Catalog;

/// The columns of a title or a message that the page shows.
const MOST_COLUMNS: usize = 400;

pub fn compare(catalogs: [&Catalog; 2], targets: Option<[usize; 2]>, base: &str) -> Changes {
    let kernels: [Vec<_>; 2] = [0, 1]
        .map(|side| catalogs[side].kernels_for(targets.map(|targets| targets[side])).collect());
    let [old, new] = [0, 1].map(|side| items(catalogs[side], &kernels[side], targets.is_none()));
    let report = Report::new(&old, &new);
    let change = |entry: &diff::Entry| {
        let has_old_name =
            entry.old.is_some_and(|at| safe(&old[at].demangled.name) == entry.kernel);
        Change {
            kernels: [entry.old.map(|at| kernels[0][at]), entry.new.map(|at| kernels[1][at])],
            named_side: usize::from(!has_old_name),
            message: fit(&entry.message, MOST_COLUMNS),
        }
    };
    let url = |entry: &diff::Entry| {
        let sides = change(entry).kernels.into_iter().zip(catalogs);
        let sides = sides.filter_map(|(kernel, catalog)| Some(catalog.subject(kernel?).side()));
        Link::of_sides(sides)?.url(base).ok()
    };
    Changes {
        summary: report.summary(),
        markdown: diff::report_markdown(&report, [&old, &new], url),
        topics: report.topics().iter().map(|own| topic(&report, own)).collect(),
        entries: report.entries.iter().map(change).collect(),
    }
}

fn topic(report: &Report, topic: &diff::Topic) -> Topic {
    let kernels = topic.entries.iter().filter(|entry| !entry.is_whole_target);
    Topic {
        class: topic.class,
        title: fit(&topic.title, MOST_COLUMNS),
        extent: topic.extent(),
        entries: kernels.filter_map(|entry| report.entries.element_offset(entry)).collect(),
    }
}

fn items<'a>(catalog: &'a Catalog, kernels: &[usize], with_targets: bool) -> Vec<Item<'a>> {
    let item = |&kernel: &usize| {
        let entry = catalog.kernels[kernel];
        let target = catalog.objects[entry.object].info.target.as_deref().filter(|_| with_targets);
        let name = &catalog.names[entry.name];
        Item::new(target, &name.mangled, &name.demangled, &catalog.layouts[entry.layout])
    };
    kernels.iter().map(item).collect()
}
