//! Everything that the page remembers, and the one place where it changes.

mod action;
mod catalog;
mod changes;
mod compare;
mod file;
mod host_code;
mod instances;
mod launch_form;
mod launched;
mod listed;
mod numbering;
mod opening;
mod reading;
mod search;
mod showing;
#[cfg(test)]
mod tests;
mod traced;
mod values;
mod view;
mod workers;

use std::rc::Rc;

use indexmap::IndexMap;
use kernarg_core::abi::Abi;
use kernarg_core::host::HostComparison;
use kernarg_core::signature;
use kernarg_render::plain::safe;
use yew::AttrValue;

pub use action::Action;
pub use catalog::{Catalog, Subject};
use changes::ChangeSearch;
pub use compare::{CompareAction, Comparing, Pane};
pub use file::{FileId, FileRef, Origin, PASTED};
pub use host_code::{HostAction, HostCode, HostFiles, is_host_source};
pub use launch_form::{Form, Input};
pub use launched::Candidate;
pub use listed::{KernelId, Listed, Only, Section, Sort};
pub use traced::{TraceAction, Traced};
pub use values::{Reading, Values, ValuesAction};
pub use view::{FileView, Panel, Screen, View};

#[derive(Default)]
pub struct State {
    pub view: View,
    /// For each file that was in view before, the latest last.
    remembered: IndexMap<FileId, FileView>,
    pub files: Vec<FileRef>,
    /// Files that gave nothing: the name and the reason.
    pub failures: Vec<(String, String)>,
    pub filter: AttrValue,
    pub only: Only,
    pub sort: Sort,
    pub listed: Rc<Listed>,
    pub list_is_open: bool,
    pub host: HostCode,
    pub launch_form: Form,
    /// The raw metadata of one kernel. It is `None` while a worker reads it.
    metadata: Option<(KernelId, Option<AttrValue>)>,
    change_search: Option<ChangeSearch>,
    /// The kernel that was in view when the comparison was last left.
    left_comparison_at: Option<KernelId>,
    /// Whether the first change is to come into view, unless the user turns to something before.
    awaits_change: bool,
    /// A log whose launch is in no open file.
    awaiting_log: Option<Values>,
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
        self.file(self.view.file?)
    }

    pub fn shows(&self, panel: Panel) -> bool {
        self.view.screen == Screen::Inspect && self.view.of_file.panel == panel
    }

    /// How host code compares with the kernel in view, while its panel is open.
    pub fn host_comparison(&self) -> Option<Result<HostComparison, signature::Error>> {
        self.host.compare(&self.built_subject().filter(|_| self.shows(Panel::Host))?)
    }

    fn subject_of(&self, id: KernelId, projection: Option<Abi>) -> Option<Subject> {
        let mut subject = self.file(id.file)?.catalog.borrow().subject(id.kernel);
        if let Some(abi) = projection {
            (subject.layout, subject.linked) = (Rc::new(subject.layout.projected(abi)), None);
        }
        Some(subject)
    }

    fn stop_awaiting(&mut self) {
        (self.pair, self.awaits_change) = (None, false);
    }

    pub fn apply(&mut self, action: Action) {
        if !matches!(action, Action::Report(..) | Action::Compared(_)) {
            self.stop_awaiting();
        }
        let before = (self.view.kernel(), self.projection());
        self.reduce(action);
        // Parts are counted in one layout.
        if before.0 == self.view.kernel() && before.1 != self.projection() {
            self.view.of_file.part = None;
        }
        self.settle();
    }

    fn reduce(&mut self, action: Action) {
        match action {
            Action::Report(id, report) => self.take_report(id, report),
            Action::Compared(report) => drop(self.take_changes(report)),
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
                self.show_kernel(id);
                self.view.of_file.values.awaits_choice = false;
            }
            Action::StepKernel(steps) => self
                .listed
                .step(self.view.kernel(), steps)
                .into_iter()
                .for_each(|id| self.show_kernel(id)),
            Action::SelectPart(part) => self.view.of_file.part = part,
            Action::Project(abi) => {
                let view = &mut self.view.of_file;
                view.version = abi;
                if abi.is_some() && matches!(view.panel, Panel::Host | Panel::Dump) {
                    view.panel = Panel::Fields;
                }
            }
            Action::Compare(action) => drop(self.apply_to_comparison(action)),
            Action::Host(action) => self.host.apply(action),
            Action::HostFiles(Ok(files)) => {
                self.host.apply(HostAction::Files(files));
                self.view.of_file.panel = Panel::Host;
            }
            Action::HostFiles(Err(reason)) => {
                self.failures.push(("Host code".into(), safe(&reason).into()))
            }
            Action::Values(action) => self.apply_to_values(action),
            Action::Trace(action) => {
                self.apply_to_trace(action);
            }
            Action::EditLaunch(form) => self.launch_form = form,
            Action::OpenLink(text) => self.open_link(&text),
            Action::OpenPlanned(kernel) => self.open_planned(*kernel, Vec::new()),
            Action::ShowPanel(panel) => self.view.of_file.panel = panel,
            Action::ToggleList => self.list_is_open ^= true,
            Action::Go(screen) => self.go(screen),
            Action::DismissFailure(index) if index < self.failures.len() => {
                drop(self.failures.remove(index))
            }
            // The list was cleared before the page was drawn again.
            Action::DismissFailure(_) => {}
        }
    }

    fn go(&mut self, screen: Screen) {
        if self.view.screen == Screen::Compare {
            self.left_comparison_at = self.view.kernel();
        }
        let resumes = self.view.comparing.is_some()
            && self.left_comparison_at == self.view.kernel()
            && self.projection().is_none();
        match screen {
            Screen::Inspect if self.view.file.is_none() => self.view.screen = Screen::Start,
            Screen::Compare if !resumes && self.view.screen != Screen::Compare => {
                self.start_comparing();
            }
            screen => self.view.screen = screen,
        }
    }

    /// Brings all that is drawn from the view into step with it.
    fn settle(&mut self) {
        let listed = self.listed.sections.iter().map(|section| (section.file.id, section.target));
        if !listed.eq(self.files.iter().map(|file| (file.id, self.target_of(file)))) {
            self.relist();
        }
        self.bind_dump();
        self.load_metadata();
        self.load_launches();
        self.list_changes();
    }
}
