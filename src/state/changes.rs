//! The list of kernels that differ between two files, or two targets. A worker makes it.

use std::rc::Rc;

use super::{Comparing, FileId, FileRef, Pane, State};
use crate::worker::Handle;
use crate::worker::protocol::{Changes, Report, Request};

#[derive(Clone, Copy, PartialEq)]
struct Scope {
    files: [FileId; 2],
    targets: Option<[usize; 2]>,
}

pub struct ChangeSearch {
    scope: Scope,
    stage: Stage,
}

enum Stage {
    Wanted,
    Running { _worker: Rc<Handle> },
    Done(Rc<Changes>),
    Failed,
}

impl Scope {
    /// `None` where a list would add nothing to the two kernels in view.
    fn new(files: [&FileRef; 2], targets: Option<[usize; 2]>) -> Option<Self> {
        let is_self = files[0].id == files[1].id && targets.is_none_or(|[a, b]| a == b);
        let catalogs = files.map(|file| file.catalog.borrow());
        // A link holds one kernel, so those that it lacks were not removed.
        let has_link = catalogs.iter().any(|catalog| catalog.linked.is_some());
        let count = |side: usize| catalogs[side].count(targets.map(|targets| targets[side]));
        let is_needless = is_self || has_link || [0, 1].map(count) == [1, 1];
        (!is_needless).then(|| Self { files: files.map(|file| file.id), targets })
    }
}

impl State {
    /// Whether the comparison has a list of changes, or will have.
    pub fn lists_changes(&self) -> bool {
        self.change_search.as_ref().is_some_and(|search| !matches!(search.stage, Stage::Failed))
    }

    pub fn changes(&self) -> Option<&Rc<Changes>> {
        match &self.change_search.as_ref()?.stage {
            Stage::Done(changes) => Some(changes),
            _ => None,
        }
    }

    /// Notes which changes are wanted. Files are compared once they are read to the end.
    pub(super) fn list_changes(&mut self) {
        let scope = self.comparing.and_then(|Comparing { panes, targets, .. }| {
            let read = |pane: Pane| self.file(pane.file).filter(|file| file.is_read());
            Scope::new([read(panes[0])?, read(panes[1])?], targets)
        });
        if scope != self.change_search.as_ref().map(|search| search.scope) {
            self.change_search = scope.map(|scope| ChangeSearch { scope, stage: Stage::Wanted });
        }
    }

    /// Starts a worker, if changes are wanted that none is looking for.
    pub fn search_for_changes(&mut self, start: impl FnOnce() -> Option<Handle>) -> Option<()> {
        let search = self.change_search.as_ref();
        let Scope { files, targets } = search.filter(|it| matches!(it.stage, Stage::Wanted))?.scope;
        let is_one_file = files[0] == files[1];
        let mut requests = Vec::new();
        for (side, &id) in files.iter().enumerate().take(if is_one_file { 1 } else { 2 }) {
            let batches = self.file(id)?.catalog.borrow().batches.clone();
            requests.extend(batches.into_iter().map(|batch| Request::Take { side, batch }));
        }
        requests.push(Request::Compare { is_one_file, targets, base: crate::address::base() });
        self.change_search.as_mut()?.stage = match start().map(Rc::new) {
            Some(worker) => {
                worker.ask_in_turn(requests);
                Stage::Running { _worker: worker }
            }
            None => Stage::Failed,
        };
        Some(())
    }

    pub(super) fn take_changes(&mut self, report: Report) {
        let Some(search) = &mut self.change_search else { return };
        match report {
            Report::Changes(changes) => search.stage = Stage::Done(changes.into()),
            Report::Died(cause) => {
                search.stage = Stage::Failed;
                let reason = format!("its worker failed ({cause}). Try kernarg diff");
                self.failures.push(("The list of changes".into(), reason));
            }
            _ => {}
        }
        self.show_awaited_change();
    }

    pub(super) fn show_awaited_change(&mut self) -> Option<()> {
        let topics = &self.changes().filter(|_| self.awaits_change)?.topics;
        let first = topics.iter().find_map(|topic| topic.entries.first().copied());
        self.awaits_change = false;
        self.show_entry(first?)
    }
}
