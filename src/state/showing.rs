//! Brings a file or a kernel into view, and keeps the list in step.

use std::rc::Rc;

use yew::AttrValue;

use super::{FileId, FileRef, KernelId, Listed, Origin, Panel, Screen, State};
use crate::worker::protocol::Request;

impl State {
    pub(super) fn show_file(&mut self, id: FileId) {
        let Some(file) = self.file(id).cloned() else { return };
        file.collapsed.set(false);
        self.enter(id);
        self.view.screen = Screen::Inspect;
        let first_listed =
            self.listed.ids().find(|listed| listed.file == id).map(|listed| listed.kernel);
        let view = &mut self.view.of_file;
        view.kernel = view.kernel.or(first_listed).or(file.has_kernels().then_some(0));
    }

    pub(super) fn show_kernel(&mut self, id: KernelId) {
        self.enter(id.file);
        let view = &mut self.view.of_file;
        if view.kernel.replace(id.kernel) != Some(id.kernel) {
            view.part = None;
        }
    }

    /// `None` while it loads.
    pub fn metadata(&self) -> Option<AttrValue> {
        self.metadata.as_ref()?.1.clone()
    }

    pub(super) fn load_metadata(&mut self) {
        let wanted = self.view.kernel().filter(|_| self.shows(Panel::Metadata));
        if wanted == self.metadata.as_ref().map(|(id, _)| *id) {
            return;
        }
        self.metadata = wanted.zip(self.file_in_view()).map(|(id, file)| {
            (
                id,
                match &*file.worker.borrow() {
                    Some(worker) => {
                        worker.ask(&Request::Metadata(id.kernel));
                        None
                    }
                    None if file.origin != Origin::File => {
                        Some("This layout came with no raw metadata.".into())
                    }
                    None => Some(
                        "This file is no longer being read. Open it again to see its metadata."
                            .into(),
                    ),
                },
            )
        });
    }

    /// Each file that has the target moves to its kernel's namesake there.
    pub(super) fn choose_target(&mut self, target: Option<String>) {
        for file in self.files.clone() {
            let is_in_view = self.view.file == Some(file.id);
            let view = if is_in_view {
                &mut self.view.of_file
            } else {
                self.remembered.entry(file.id).or_default()
            };
            let kernel = match &target {
                Some(target) => namesake_on(&file, view.kernel, target),
                None => view.kernel,
            };
            if target.is_some() && kernel.is_none() {
                continue;
            }
            if view.kernel != kernel {
                (view.kernel, view.part) = (kernel, None);
            }
            view.lists_all_targets = target.is_none();
        }
        self.relist();
        self.stay_in_list();
    }

    /// Moves to a listed kernel: in the same file if it can, and the one that the file was left at.
    pub(super) fn stay_in_list(&mut self) {
        let is_in_file = |id: &KernelId| Some(id.file) == self.view.file;
        let first = self.listed.ids().find(is_in_file).or_else(|| self.listed.ids().next());
        let next = first.map(|first| {
            let kernel = self.view_of(first.file).and_then(|view| view.kernel);
            let is_its_place = |id: &KernelId| id.file == first.file && Some(id.kernel) == kernel;
            self.listed.ids().find(is_its_place).unwrap_or(first)
        });
        next.into_iter().for_each(|id| self.show_kernel(id));
    }

    pub(super) fn relist(&mut self) {
        self.listed =
            Listed::new(self.files.iter().map(|file| (file.clone(), self.target_of(file)))).into();
        self.catch_up();
    }

    fn catch_up(&mut self) {
        Rc::make_mut(&mut self.listed).catch_up(&self.filter, self.only, self.sort);
    }

    /// Takes in what a worker found. The first match of a search that had none comes into view.
    pub(super) fn extend_list(&mut self) {
        let had_none = self.listed.ids().next().is_none();
        if self
            .listed
            .sections
            .iter()
            .all(|section| section.target == self.target_of(&section.file))
        {
            self.catch_up()
        } else {
            self.relist()
        }
        if had_none && self.view.kernel().is_some() && self.awaited.is_empty() {
            self.stay_in_list();
        }
    }

    /// What is still under way that could add to the list: how many kernels are done, of how many.
    pub fn search_progress(&self) -> Option<(usize, usize)> {
        let progress = |file: &FileRef| {
            let catalog = file.catalog.borrow();
            let is_checking = self.only == super::Only::Faulty
                && file.worker.borrow().is_some()
                && catalog.badges.len() < catalog.kernels.len();
            (is_checking || !file.is_read()).then(|| {
                (
                    if is_checking { catalog.badges.len() } else { catalog.kernels.len() },
                    catalog.kernels.len(),
                )
            })
        };
        self.files.iter().filter_map(progress).reduce(|sum, one| (sum.0 + one.0, sum.1 + one.1))
    }
}

fn namesake_on(file: &FileRef, kernel: Option<usize>, target: &str) -> Option<usize> {
    let catalog = file.catalog.borrow();
    let target = catalog.targets.get_index_of(target)?;
    if kernel.is_some_and(|kernel| catalog.target_of(kernel) == target) {
        return kernel;
    }
    let name = kernel.map(|kernel| catalog.kernels[kernel].name);
    let on_target = || catalog.kernels_for(Some(target));
    on_target()
        .find(|&other| Some(catalog.kernels[other].name) == name)
        .or_else(|| on_target().next())
}
