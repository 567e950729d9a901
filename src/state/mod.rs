//! Everything that the page remembers, and the one place where it changes.

mod action;
mod captured;
mod catalog;
mod changes;
mod compare;
mod file;
mod host_code;
mod launched;
mod listed;
mod opening;
mod place;
mod reading;
mod search;
mod showing;

use std::rc::Rc;

use kernarg_core::abi::Abi;
use yew::AttrValue;

pub use action::Action;
pub use captured::{CaptureAction, Captured, Reading};
pub use catalog::{Catalog, Subject};
use changes::ChangeSearch;
pub use compare::{CompareAction, Comparing, Pane};
pub use file::{FileId, FileRef, Origin};
pub use host_code::HostCode;
pub use listed::{KernelId, Listed, Only, Section, Sort};
pub use place::Place;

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
}
