//! Everything that the page remembers, and the one place where it changes.

mod catalog;
mod file;
mod listed;

use std::rc::Rc;

use kernarg_render::plain::safe;
use yew::AttrValue;

pub use catalog::{Catalog, Subject};
pub use file::{FileId, FileRef};
pub use listed::{KernelId, Listed, Section, Sort};

use crate::worker::protocol::Report;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Screen {
    #[default]
    Start,
    Inspect,
    Reference,
}

pub enum Action {
    Report(FileId, Report),
    StopReading(FileId),
    Close(FileId),
    ShowFile(FileId),
    ToggleCollapsed(FileId),
    /// For the file in view and each other that has it. `None` is all targets.
    ChooseTarget(Option<String>),
    Filter(String),
    Sort(Sort),
    ShowKernel(KernelId),
    StepKernel(isize),
    SelectPart(Option<usize>),
    ToggleMetadata,
    /// The list covers a narrow window, so there it opens on request.
    ToggleList,
    Go(Screen),
    DismissFailure(usize),
}

#[derive(Default)]
pub struct State {
    pub screen: Screen,
    pub files: Vec<FileRef>,
    /// Files that gave nothing: the name and the reason.
    pub failures: Vec<(String, String)>,
    pub filter: AttrValue,
    pub sort: Sort,
    pub listed: Rc<Listed>,
    pub list_is_open: bool,
    /// The file in view, which may have no kernel.
    file: Option<FileId>,
    pub kernel: Option<KernelId>,
    pub part: Option<usize>,
    pub shows_metadata: bool,
    pub metadata: Option<AttrValue>,
    /// Files just opened, in order. The first that can be read comes into view.
    awaited: Vec<FileId>,
    next_id: FileId,
}

impl State {
    pub fn file(&self, id: FileId) -> Option<&FileRef> {
        self.files.iter().find(|file| file.id == id)
    }

    pub fn file_in_view(&self) -> Option<&FileRef> {
        self.file(self.file?)
    }

    pub fn subject(&self) -> Option<Subject> {
        let id = self.kernel?;
        Some(self.file(id.file)?.catalog.borrow().subject(id.kernel))
    }

    /// Makes room for files that were chosen together, given by name and size.
    pub fn add_files(&mut self, files: impl Iterator<Item = (String, u64)>) -> Vec<FileRef> {
        let added: Vec<_> = files
            .zip(self.next_id..)
            .map(|((name, size), id)| FileRef::new(id, &name, size))
            .collect();
        self.next_id += added.len() as FileId;
        self.awaited = added.iter().map(|file| file.id).collect();
        self.files.extend(added.iter().cloned());
        self.failures.clear();
        added
    }

    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Report(id, report) => self.take_report(id, report),
            Action::StopReading(id) => self.end_early(id, "reading was stopped".into()),
            Action::Close(id) => self.close(id),
            Action::ShowFile(id) => self.show_file(id),
            Action::ToggleCollapsed(id) => self
                .file(id)
                .into_iter()
                .for_each(|file| file.collapsed.update(|collapsed| !collapsed)),
            Action::ChooseTarget(target) => self.choose_target(target),
            Action::Filter(filter) => {
                self.filter = filter.into();
                self.relist();
                self.stay_in_list();
            }
            Action::Sort(sort) => {
                self.sort = sort;
                self.relist();
            }
            Action::ShowKernel(id) => {
                self.list_is_open = false;
                self.show_kernel(Some(id));
            }
            Action::StepKernel(steps) => {
                self.show_kernel(self.listed.step(self.kernel, steps).or(self.kernel))
            }
            Action::SelectPart(part) => self.part = part,
            Action::ToggleMetadata => {
                self.shows_metadata ^= true;
                self.load_metadata();
            }
            Action::ToggleList => self.list_is_open ^= true,
            Action::Go(Screen::Inspect) if self.file.is_none() => self.screen = Screen::Start,
            Action::Go(screen) => self.screen = screen,
            Action::DismissFailure(index) => drop(self.failures.drain(index..=index)),
        }
    }

    fn take_report(&mut self, id: FileId, report: Report) {
        let Some(file) = self.file(id).cloned() else { return };
        match report {
            Report::Batch(batch) => {
                file.progress.set(Some(batch.read_to));
                let mut catalog = file.catalog.borrow_mut();
                let was_empty = catalog.kernels.is_empty();
                catalog.add(batch);
                if was_empty && !catalog.kernels.is_empty() {
                    file.target.set(Some(catalog.target_of(0)));
                }
                drop(catalog);
                self.relist();
            }
            Report::Done(Ok(notes)) => {
                file.progress.set(None);
                file.notes.replace(notes);
            }
            Report::Done(Err(reason)) => self.fail(&file, &reason),
            Report::Died(reason) => {
                let advice = "The file may need more memory than a browser allows";
                let reason =
                    format!("the reader failed ({reason}). {advice}; try the kernarg command");
                self.end_early(id, reason)
            }
            Report::Metadata { kernel, text }
                if self.kernel == Some(KernelId { file: id, kernel }) =>
            {
                self.metadata = Some(text.into())
            }
            Report::Metadata { .. } => {}
        }
        self.show_awaited();
    }

    fn show_awaited(&mut self) {
        let Some(first) = self.awaited.iter().find_map(|&id| self.file(id)) else { return };
        if first.progress.get().is_none() || !first.catalog.borrow().kernels.is_empty() {
            let id = first.id;
            self.awaited.clear();
            self.filter = AttrValue::default();
            self.relist();
            self.show_file(id);
        }
    }

    fn end_early(&mut self, id: FileId, reason: String) {
        let Some(file) = self.file(id).cloned() else { return };
        file.worker.take();
        file.progress.set(None);
        if file.catalog.borrow().kernels.is_empty() {
            self.fail(&file, &reason);
        } else {
            file.notes.borrow_mut().push(format!("the list may not be whole: {reason}"));
            self.load_metadata();
        }
        self.show_awaited();
    }

    fn fail(&mut self, file: &FileRef, reason: &str) {
        self.failures.push((file.name.clone(), safe(reason).into()));
        self.close(file.id);
    }

    fn close(&mut self, id: FileId) {
        self.files.extract_if(.., |file| file.id == id).for_each(|file| drop(file.worker.take()));
        self.relist();
        if self.file == Some(id) {
            (self.file, self.kernel, self.screen) = (None, None, Screen::Start);
            self.awaited = self.files.iter().map(|file| file.id).collect();
        }
        self.show_awaited();
    }

    fn show_file(&mut self, id: FileId) {
        let Some(section) = self.listed.sections.iter().find(|section| section.file.id == id)
        else {
            return;
        };
        section.file.collapsed.set(false);
        let has_kernels = !section.file.catalog.borrow().kernels.is_empty();
        let kernel = section.kernels.first().copied().or(has_kernels.then_some(0));
        (self.file, self.screen) = (Some(id), Screen::Inspect);
        self.show_kernel(kernel.map(|kernel| KernelId { file: id, kernel }));
    }

    fn show_kernel(&mut self, id: Option<KernelId>) {
        if self.kernel != id {
            (self.kernel, self.part) = (id, None);
            self.file = id.map(|id| id.file).or(self.file);
            self.load_metadata();
        }
    }

    fn load_metadata(&mut self) {
        self.metadata = None;
        let Some((id, file)) = self
            .kernel
            .filter(|_| self.shows_metadata)
            .and_then(|id| Some((id, self.file(id.file)?.clone())))
        else {
            return;
        };
        match &*file.worker.borrow() {
            Some(worker) => worker.ask_for_metadata(id.kernel),
            None => {
                self.metadata = Some(
                    "This file is no longer being read. Open it again to see its metadata.".into(),
                )
            }
        }
    }

    fn choose_target(&mut self, target: Option<String>) {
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
    fn stay_in_list(&mut self) {
        self.show_kernel(self.listed.step(self.kernel, 0).or(self.kernel));
    }

    fn relist(&mut self) {
        self.listed = Rc::new(Listed::new(&self.files, &self.filter, self.sort));
    }
}
