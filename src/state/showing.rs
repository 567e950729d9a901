//! Brings a file or a kernel into view, and keeps the list in step.

use std::rc::Rc;

use super::{FileId, KernelId, Listed, Origin, Panel, Screen, State};
use crate::worker::protocol::Request;

impl State {
    pub(super) fn show_file(&mut self, id: FileId) {
        let Some(section) = self.listed.sections.iter().find(|section| section.file.id == id)
        else {
            return;
        };
        section.file.collapsed.set(false);
        let kernel = section.kernels.first().copied().or(section.file.has_kernels().then_some(0));
        (self.file, self.screen) = (Some(id), Screen::Inspect);
        self.show_kernel(kernel.map(|kernel| KernelId { file: id, kernel }));
    }

    pub(super) fn show_kernel(&mut self, id: Option<KernelId>) {
        if self.kernel != id {
            (self.kernel, self.part, self.projection) = (id, None, None);
            self.file = id.map(|id| id.file).or(self.file);
            self.load_metadata();
        }
    }

    pub(super) fn load_metadata(&mut self) {
        self.metadata = None;
        let Some((id, file)) = self
            .kernel
            .filter(|_| self.panel == Panel::Metadata)
            .and_then(|id| Some((id, self.file(id.file)?.clone())))
        else {
            return;
        };
        match &*file.worker.borrow() {
            Some(worker) => worker.ask(&Request::Metadata(id.kernel)),
            None if file.origin != Origin::File => {
                self.metadata = Some("This layout came with no raw metadata.".into())
            }
            None => {
                self.metadata = Some(
                    "This file is no longer being read. Open it again to see its metadata.".into(),
                )
            }
        }
    }

    pub(super) fn choose_target(&mut self, target: Option<String>) {
        for file in &self.files {
            let place =
                target.as_ref().map(|target| file.catalog.borrow().targets.get_index_of(target));
            if place != Some(None) {
                file.target.set(place.flatten());
            }
        }
        self.relist();
        if let Some((shown, file)) = self
            .kernel
            .zip(self.file_in_view().cloned())
            .filter(|(shown, _)| !self.listed.ids().any(|id| id == *shown))
        {
            let name = |id: KernelId| file.catalog.borrow().kernels[id.kernel].name;
            let in_file = || self.listed.ids().filter(|id| id.file == file.id);
            let next = in_file().find(|&id| name(id) == name(shown)).or_else(|| in_file().next());
            self.show_kernel(next.or(self.kernel));
        }
        self.stay_in_list();
    }

    /// Moves to the first listed kernel if the one in view is no longer listed.
    pub(super) fn stay_in_list(&mut self) {
        self.show_kernel(self.listed.step(self.kernel, 0).or(self.kernel));
    }

    pub(super) fn relist(&mut self) {
        self.listed = Listed::new(&self.files).into();
        self.extend_list();
    }

    pub(super) fn extend_list(&mut self) {
        Rc::make_mut(&mut self.listed).catch_up(&self.filter, self.only, self.sort);
    }
}
