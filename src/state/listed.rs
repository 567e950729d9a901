//! Which kernels the list shows, and in what order.

use std::cmp::Reverse;

use kernarg_core::abi::Hidden;

use super::{FileId, FileRef};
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
}

#[derive(Clone, Copy, PartialEq)]
pub struct KernelId {
    pub file: FileId,
    pub kernel: usize,
}

#[derive(Default, PartialEq)]
pub struct Listed {
    pub sections: Vec<Section>,
    /// How many kernels there are without the filter.
    pub unfiltered: usize,
    /// How many match the filter in targets that are not listed.
    pub in_other_targets: usize,
}

#[derive(PartialEq)]
pub struct Section {
    pub file: FileRef,
    pub kernels: Vec<usize>,
}

impl Section {
    pub fn shown(&self) -> &[usize] {
        if self.file.collapsed.get() { &[] } else { &self.kernels }
    }
}

impl Listed {
    pub fn new(files: &[FileRef], filter: &str, only: Only, sort: Sort) -> Self {
        let mut listed = Self::default();
        for file in files {
            let catalog = file.catalog.borrow();
            let matching = catalog.names_matching(filter);
            let mut kernels = Vec::new();
            for (kernel, entry) in catalog.kernels.iter().enumerate() {
                let in_target =
                    file.target.get().is_none_or(|target| target == catalog.target_of(kernel));
                listed.unfiltered += usize::from(in_target);
                let is_wanted = match only {
                    Only::All => true,
                    Only::Hostcall => {
                        catalog.layouts[entry.layout].find(Hidden::HostcallBuffer).is_some()
                    }
                    Only::Faulty => {
                        catalog.badges.get(kernel).is_some_and(|own| *own != Badge::default())
                    }
                };
                match matching[entry.name] && is_wanted {
                    true if in_target => kernels.push(kernel),
                    true => listed.in_other_targets += 1,
                    false => {}
                }
            }
            let layout = |kernel: usize| catalog.kernels[kernel].layout;
            match sort {
                Sort::FileOrder => {}
                Sort::Name => kernels
                    .sort_by_key(|&kernel| &catalog.search_texts[catalog.kernels[kernel].name]),
                Sort::Size => kernels
                    .sort_by_cached_key(|&kernel| Reverse(catalog.layouts[layout(kernel)].size())),
                Sort::Padding => {
                    let padding: Vec<u32> =
                        catalog.layouts.iter().map(|layout| layout.usage().padding_bytes).collect();
                    kernels.sort_by_key(|&kernel| Reverse(padding[layout(kernel)]));
                }
            }
            listed.sections.push(Section { file: file.clone(), kernels });
        }
        listed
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
