//! The kernels that differ between two files, or two targets.

use kernarg_core::diff::{Class, Item};
use kernarg_render::diff::Report;

use super::{Catalog, FileId, FileRef};

/// One change, and the kernels that have it.
pub struct Topic {
    pub class: Class,
    pub title: String,
    pub extent: String,
    /// Indices into the report's entries. A target that came or went has none.
    pub entries: Vec<usize>,
}

pub struct Changes {
    pub report: Report,
    pub topics: Vec<Topic>,
    files: [FileId; 2],
    targets: Option<[usize; 2]>,
    /// For each side, the kernel that each of the report's indices stands for.
    kernels: [Vec<usize>; 2],
}

impl PartialEq for Changes {
    fn eq(&self, other: &Self) -> bool {
        (self.files, self.targets) == (other.files, other.targets)
    }
}

impl Changes {
    /// `None` where a list would add nothing to the two kernels in view.
    pub fn new(files: [&FileRef; 2], targets: Option<[usize; 2]>) -> Option<Self> {
        let is_self = files[0].id == files[1].id && targets.is_none_or(|[a, b]| a == b);
        let catalogs = files.map(|file| file.catalog.borrow());
        let kernels = [0, 1].map(|side| {
            catalogs[side].kernels_for(targets.map(|targets| targets[side])).collect::<Vec<_>>()
        });
        // A link holds one kernel, so those that it lacks were not removed.
        let has_link = catalogs.iter().any(|catalog| catalog.linked.is_some());
        if is_self || has_link || kernels.iter().all(|kernels| kernels.len() == 1) {
            return None;
        }
        let [old, new] =
            [0, 1].map(|side| items(&catalogs[side], &kernels[side], targets.is_none()));
        let report = Report::new(&old, &new);
        Some(Self {
            topics: topics(&report),
            report,
            files: files.map(|file| file.id),
            targets,
            kernels,
        })
    }

    pub fn is_of(&self, files: [&FileRef; 2], targets: Option<[usize; 2]>) -> bool {
        (self.files, self.targets) == (files.map(|file| file.id), targets)
    }

    pub fn first_entry(&self) -> Option<usize> {
        self.topics.iter().find_map(|topic| topic.entries.first().copied())
    }

    pub fn kernels_of(&self, entry: usize) -> Option<[Option<usize>; 2]> {
        let entry = self.report.entries.get(entry)?;
        let kernel = |side: usize, index: Option<usize>| Some(self.kernels[side][index?]);
        Some([kernel(0, entry.old), kernel(1, entry.new)])
    }
}

fn topics(report: &Report) -> Vec<Topic> {
    let own = |topic: kernarg_render::diff::Topic| {
        let kernels = topic.entries.iter().filter(|entry| !entry.is_whole_target);
        let entries = kernels.filter_map(|entry| report.entries.element_offset(entry)).collect();
        Topic { class: topic.class, extent: topic.extent(), title: topic.title, entries }
    };
    report.topics().into_iter().map(own).collect()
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
