//! Everything that the page remembers, and the one place where it changes.

mod captured;
mod catalog;
mod changes;
mod compare;
mod file;
mod host_code;
mod listed;
mod place;
mod reading;
mod search;

use std::rc::Rc;

use kernarg_core::Kernel;
use kernarg_core::abi::Abi;
use yew::AttrValue;

pub use captured::{CaptureAction, Captured, Reading};
pub use catalog::{Catalog, Subject};
use changes::ChangeSearch;
pub use compare::{CompareAction, Comparing, Pane};
pub use file::{FileId, FileRef, Origin};
pub use host_code::HostCode;
pub use listed::{KernelId, Listed, Only, Section, Sort};
pub use place::Place;

use crate::worker::protocol::{Report, Request};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Screen {
    #[default]
    Start,
    Inspect,
    Compare,
    Reference,
}

/// What stands beside the diagram.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Panel {
    #[default]
    Fields,
    Launch,
    Host,
    Dump,
    Metadata,
}

pub enum Action {
    Report(FileId, Report),
    /// From the worker that lists changes.
    Compared(Report),
    StopReading(FileId),
    Close(FileId),
    ShowFile(FileId),
    ToggleCollapsed(FileId),
    /// For the file in view and each other that has it. `None` is all targets.
    ChooseTarget(Option<String>),
    Filter(String),
    Only(Only),
    Sort(Sort),
    ShowKernel(KernelId),
    StepKernel(isize),
    SelectPart(Option<usize>),
    /// `None` is the kernel's own version.
    Project(Option<Abi>),
    Compare(CompareAction),
    ShowPanel(Panel),
    Host(HostCode),
    Capture(CaptureAction),
    OpenPlanned(Box<Kernel>),
    /// The list covers a narrow window, so there it opens on request.
    ToggleList,
    Go(Screen),
    DismissFailure(usize),
}

impl Action {
    /// Whether it is one of the stream of reports that only add to the list.
    pub fn is_progress(&self) -> bool {
        matches!(self, Self::Report(_, Report::Batch(_) | Report::Badges { .. }))
    }

    /// Whether it comes in such runs that Back should step over it.
    pub fn is_minor(&self) -> bool {
        matches!(
            self,
            Self::Filter(_)
                | Self::StepKernel(_)
                | Self::SelectPart(_)
                | Self::Compared(_)
                | Self::Host(_)
                | Self::Capture(_)
                | Self::ShowPanel(_)
                | Self::Compare(CompareAction::Select(..))
                | Self::Report(_, Report::Examined { .. })
        )
    }
}

#[derive(Default)]
pub struct State {
    pub screen: Screen,
    pub files: Vec<FileRef>,
    /// Files that gave nothing: the name and the reason.
    pub failures: Vec<(String, String)>,
    pub filter: AttrValue,
    pub only: Only,
    pub sort: Sort,
    pub listed: Rc<Listed>,
    pub list_is_open: bool,
    /// The file in view, which may have no kernel.
    file: Option<FileId>,
    pub kernel: Option<KernelId>,
    pub part: Option<usize>,
    pub projection: Option<Abi>,
    pub comparing: Option<Comparing>,
    change_search: Option<ChangeSearch>,
    /// Whether the first change is to come into view, unless the user turns to something before.
    awaits_change: bool,
    pub panel: Panel,
    pub host: HostCode,
    pub captured: Captured,
    pub metadata: Option<AttrValue>,
    /// Files just opened, in order. The first that can be read comes into view.
    awaited: Vec<FileId>,
    /// Two files that were opened together, until they are read or the user turns to something.
    pair: Option<[FileId; 2]>,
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
        let mut subject = self.subject_of(self.kernel?, self.projection)?;
        let held = (self.panel == Panel::Host).then(|| self.host.hold(&subject)).flatten();
        if let Some(labelled) = held.and_then(|held| held.ok()?.labelled) {
            subject.layout = labelled.into();
        }
        Some(subject)
    }

    fn subject_of(&self, id: KernelId, projection: Option<Abi>) -> Option<Subject> {
        let mut subject = self.file(id.file)?.catalog.borrow().subject(id.kernel);
        if let Some(abi) = projection {
            (subject.layout, subject.linked) = (Rc::new(subject.layout.projected(abi)), None);
        }
        Some(subject)
    }

    pub fn apply(&mut self, action: Action) {
        if !matches!(action, Action::Report(..) | Action::Compared(_)) {
            (self.pair, self.awaits_change) = (None, false);
        }
        match action {
            Action::Report(id, report) => self.take_report(id, report),
            Action::Compared(report) => self.take_changes(report),
            Action::StopReading(id) => self.stop_reading(id),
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
            Action::Only(only) => {
                self.only = only;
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
            Action::Project(abi) => (self.projection, self.part) = (abi, None),
            Action::Compare(action) => drop(self.apply_to_comparison(action)),
            Action::Host(code) => self.host = code,
            Action::Capture(action) => self.apply_to_capture(action),
            Action::OpenPlanned(kernel) => self.open_planned(*kernel),
            Action::ShowPanel(panel) => {
                self.panel = panel;
                self.load_metadata();
            }
            Action::ToggleList => self.list_is_open ^= true,
            Action::Go(Screen::Inspect) if self.file.is_none() => self.screen = Screen::Start,
            Action::Go(Screen::Compare) if self.screen == Screen::Compare => {}
            Action::Go(Screen::Compare) => drop(self.start_comparing()),
            Action::Go(screen) => self.screen = screen,
            Action::DismissFailure(index) => drop(self.failures.drain(index..=index)),
        }
    }

    fn show_file(&mut self, id: FileId) {
        let Some(section) = self.listed.sections.iter().find(|section| section.file.id == id)
        else {
            return;
        };
        section.file.collapsed.set(false);
        let kernel = section.kernels.first().copied().or(section.file.has_kernels().then_some(0));
        (self.file, self.screen) = (Some(id), Screen::Inspect);
        self.show_kernel(kernel.map(|kernel| KernelId { file: id, kernel }));
    }

    fn show_kernel(&mut self, id: Option<KernelId>) {
        if self.kernel != id {
            (self.kernel, self.part, self.projection) = (id, None, None);
            self.file = id.map(|id| id.file).or(self.file);
            self.load_metadata();
        }
    }

    fn load_metadata(&mut self) {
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
        self.listed = Listed::new(&self.files).into();
        self.extend_list();
    }

    fn extend_list(&mut self) {
        Rc::make_mut(&mut self.listed).catch_up(&self.filter, self.only, self.sort);
    }
}
