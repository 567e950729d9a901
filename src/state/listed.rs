//! Which kernels the list shows, and in what order.

use super::{Catalog, FileId, FileRef};
use crate::worker::protocol::Badge;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sort {
    #[default]
    FileOrder,
    Name,
    Size,
    Padding,
}

impl Sort {
    pub const ALL: [(Self, &str); 4] = [
        (Self::FileOrder, "file order"),
        (Self::Name, "name"),
        (Self::Size, "size"),
        (Self::Padding, "padding"),
    ];

    fn arrange(self, catalog: &Catalog, kernels: &mut Vec<usize>) {
        // One for each name or layout. Complements put the largest first.
        let keys: Vec<u32> = match self {
            Self::FileOrder => return,
            Self::Name => catalog.name_ranks(),
            Self::Size => catalog.layouts.iter().map(|layout| !layout.size()).collect(),
            Self::Padding => catalog.paddings.iter().map(|padding| !padding).collect(),
        };
        let mut groups = vec![Vec::new(); keys.len()];
        let mut distinct = keys.clone();
        distinct.sort_unstable();
        let places: Vec<_> =
            keys.iter().map(|key| distinct.partition_point(|it| it < key)).collect();
        // There are far fewer keys than kernels, so kernels are dealt out and never compared.
        for &kernel in &*kernels {
            let entry = catalog.kernels[kernel];
            groups[places[if self == Self::Name { entry.name } else { entry.layout }]].push(kernel);
        }
        *kernels = groups.concat();
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Only {
    #[default]
    All,
    Hostcall,
    Faulty,
}

impl Only {
    pub const ALL: [(Self, &str); 3] =
        [(Self::All, "all"), (Self::Hostcall, "hostcall"), (Self::Faulty, "errors, warnings")];

    fn takes(self, catalog: &Catalog, kernel: usize) -> bool {
        match self {
            Self::All => true,
            Self::Hostcall => catalog.layouts[catalog.kernels[kernel].layout].lists_hostcall(),
            Self::Faulty => catalog.badges[kernel] != Badge::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelId {
    pub file: FileId,
    pub kernel: usize,
}

#[derive(Clone, Default, PartialEq)]
pub struct Listed {
    pub sections: Vec<Section>,
}

#[derive(Clone, PartialEq)]
pub struct Section {
    pub file: FileRef,
    /// `None` lists all.
    pub target: Option<usize>,
    pub kernels: Vec<usize>,
    /// How many of the file's kernels have been looked at.
    seen: usize,
    in_other_targets: usize,
}

impl Section {
    pub fn shown(&self) -> &[usize] {
        if self.file.collapsed.get() { &[] } else { &self.kernels }
    }

    fn catch_up(&mut self, filter: &str, only: Only, sort: Sort) {
        let (catalog, target) = (self.file.catalog.borrow(), self.target);
        let known = if only == Only::Faulty { catalog.badges.len() } else { usize::MAX };
        let (known, before) = (known.min(catalog.kernels.len()), self.kernels.len());
        let matching = catalog.names_matching(filter);
        for kernel in self.seen..known {
            if !matching[catalog.kernels[kernel].name] || !only.takes(&catalog, kernel) {
                continue;
            }
            match target.is_none_or(|target| target == catalog.target_of(kernel)) {
                true => self.kernels.push(kernel),
                false => self.in_other_targets += 1,
            }
        }
        self.seen = known;
        if self.kernels.len() > before {
            sort.arrange(&catalog, &mut self.kernels);
        }
    }
}

impl Listed {
    /// With no kernels, until it catches up.
    pub fn new(files: impl Iterator<Item = (FileRef, Option<usize>)>) -> Self {
        let empty = |(file, target)| Section {
            file,
            target,
            kernels: Vec::new(),
            seen: 0,
            in_other_targets: 0,
        };
        Self { sections: files.map(empty).collect() }
    }

    /// Takes in the kernels that were read or checked since the last call with these choices.
    pub fn catch_up(&mut self, filter: &str, only: Only, sort: Sort) {
        self.sections.iter_mut().for_each(|section| section.catch_up(filter, only, sort));
    }

    /// How many kernels there are without the filter.
    pub fn unfiltered(&self) -> usize {
        self.sections
            .iter()
            .map(|section| section.file.catalog.borrow().count(section.target))
            .sum()
    }

    /// How many match the filter in targets that are not listed.
    pub fn in_other_targets(&self) -> usize {
        self.sections.iter().map(|section| section.in_other_targets).sum()
    }

    pub fn ids(&self) -> impl Iterator<Item = KernelId> {
        self.sections.iter().flat_map(|section| {
            section.shown().iter().map(|&kernel| KernelId { file: section.file.id, kernel })
        })
    }

    /// The kernel `steps` rows from `from`, stopping at either end.
    pub fn step(&self, from: Option<KernelId>, steps: isize) -> Option<KernelId> {
        let last = self
            .sections
            .iter()
            .map(|section| section.shown().len())
            .sum::<usize>()
            .checked_sub(1)?;
        let place = self.ids().position(|id| Some(id) == from);
        self.ids().nth(place.map_or(0, |place| place.saturating_add_signed(steps).min(last)))
    }
}
