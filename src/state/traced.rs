//! The launches of a trace: which are listed, which is in view, and which is pinned beside it.

use std::rc::Rc;

use kernarg_core::trace::{Group, Launch};

use super::values::Evidence;
use super::{FileRef, KernelId, Panel, State, Values};
use crate::worker::protocol::{LaunchPage, LaunchQuery, Request, WithFindings};

#[derive(Clone, Default, PartialEq)]
pub struct Traced {
    pub groups: Rc<[Group]>,
    pub is_of_one_kernel: bool,
    pub findings: WithFindings,
    start: usize,
    /// It may answer an earlier query, until the worker has answered the last.
    pub page: Rc<LaunchPage>,
    pub pinned: Option<Rc<Launch>>,
    asked: Option<LaunchQuery>,
    asked_kernel: Option<usize>,
}

pub enum TraceAction {
    Show(u64),
    ToggleOneKernel,
    Findings(WithFindings),
    Start(usize),
    /// The launch in view, or none.
    Pin(bool),
}

fn ask(file: &FileRef, request: &Request) {
    file.worker.borrow().iter().for_each(|worker| worker.ask(request));
}

impl State {
    pub(super) fn apply_to_trace(&mut self, action: TraceAction) -> Option<()> {
        let file = self.file_in_view()?;
        let mut traced = file.traced.borrow_mut();
        let traced = traced.as_mut()?;
        match action {
            TraceAction::Show(number) => ask(file, &Request::Launch(number)),
            TraceAction::ToggleOneKernel => {
                (traced.is_of_one_kernel, traced.start) = (!traced.is_of_one_kernel, 0)
            }
            TraceAction::Findings(findings) => (traced.findings, traced.start) = (findings, 0),
            TraceAction::Start(start) => traced.start = start,
            TraceAction::Pin(pins) => {
                traced.pinned = self.view.of_file.values.traced().filter(|_| pins).cloned()
            }
        }
        Some(())
    }

    /// An answer for a kernel that has since been left is dropped.
    pub(super) fn take_launch(
        &mut self,
        file: &FileRef,
        launch: Launch,
        asked_for: Option<usize>,
    ) -> Option<()> {
        let id = KernelId { file: file.id, kernel: launch.kernel? };
        file.traced.borrow_mut().as_mut()?.asked_kernel = None;
        let values = Values::new(Ok(Evidence::Traced(launch.into())), None);
        match asked_for {
            None if self.view.file == Some(file.id)
                && self.view.screen == super::Screen::Inspect =>
            {
                self.show_with(id, values)
            }
            Some(_) if self.view.kernel() == Some(id) => self.view.of_file.values = values,
            _ => {}
        }
        Some(())
    }

    /// Asks for the launches that the view lacks.
    pub(super) fn load_launches(&self) -> Option<()> {
        let (file, kernel) = (self.file_in_view()?, self.view.of_file.kernel);
        let mut traced = file.traced.borrow_mut();
        let traced = traced.as_mut().filter(|_| self.shows(Panel::Dump))?;
        let only = kernel.filter(|_| traced.is_of_one_kernel);
        if traced.asked.is_some_and(|asked| asked.kernel != only) {
            traced.start = 0;
        }
        let query = LaunchQuery { kernel: only, findings: traced.findings, start: traced.start };
        if traced.asked.replace(query) != Some(query) {
            ask(file, &Request::Launches(query));
        }
        // A dump or a log may stand in a launch's place.
        let values = &self.view.of_file.values;
        let lacks_launch =
            values.is_empty() || values.traced().is_some_and(|launch| launch.kernel != kernel);
        if lacks_launch && std::mem::replace(&mut traced.asked_kernel, kernel) != kernel {
            ask(file, &Request::LaunchOf(kernel));
        }
        Some(())
    }
}

impl Traced {
    pub fn new(groups: Vec<Group>) -> Self {
        Self { groups: groups.into(), ..Self::default() }
    }
}
