//! The list of kernels that differ between two files, or two targets. A worker makes it.

use std::rc::Rc;

use kernarg_render::plain::safe;

use super::{Comparing, FileId, FileRef, Origin, Pane, State};
use crate::worker::Handle;
use crate::worker::protocol::{Changes, Comparison, Report};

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
    Running {
        _worker: Handle,
    },
    Done(Rc<Changes>),
    /// One of the files was not read in full, as this sentence says.
    Refused(String),
    Failed,
}

impl Scope {
    /// `None` where the two kernels in view are all that can be compared.
    fn new(files: [&FileRef; 2], targets: Option<[usize; 2]>) -> Option<Self> {
        let is_self = files[0].id == files[1].id && targets.is_none_or(|[a, b]| a == b);
        // A link holds one kernel, so those that it lacks were not removed.
        let has_link = files.iter().any(|file| file.catalog.borrow().linked.is_some());
        let is_needless = is_self || has_link;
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

    pub fn refusal_to_compare(&self) -> Option<&str> {
        match &self.change_search.as_ref()?.stage {
            Stage::Refused(reason) => Some(reason),
            _ => None,
        }
    }

    /// Notes which changes are wanted. Files are compared once they are read to the end.
    pub(super) fn list_changes(&mut self) {
        let scope = self.view.comparing.and_then(|Comparing { panes, targets, .. }| {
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
        let files = [self.file(files[0])?, self.file(files[1])?];
        let stage = if let Some(file) = files.iter().find(|file| file.is_cut_short.get()) {
            refused(
                file,
                "it was not read to its end, so lost kernels would look like changes. Open it again",
            )
        } else if let Some(worker) = start() {
            let name = |side: usize, target: usize| {
                files[side].catalog.borrow().targets.keys()[target].clone()
            };
            let question = Comparison {
                sides: files.map(|file| {
                    if let Origin::Diff(side) = file.origin { Some(side) } else { None }
                }),
                targets: targets.map(|[old, new]| [name(0, old), name(1, new)]),
                base: crate::address::base(),
            };
            worker.compare(&question, files.map(|file| file.upload.borrow().clone()));
            Stage::Running { _worker: worker }
        } else {
            Stage::Failed
        };
        self.change_search.as_mut()?.stage = stage;
        Some(())
    }

    pub(super) fn take_changes(&mut self, report: Report) -> Option<()> {
        let Scope { files, targets } = self.change_search.as_ref()?.scope;
        let files = [self.file(files[0])?, self.file(files[1])?];
        let stage = match report {
            Report::Changes(mut changes) => {
                place_in_files(&mut changes, files, targets);
                Stage::Done(changes.into())
            }
            Report::Refused { side, reason } => refused(files[side], &reason),
            Report::Died(cause) => {
                let reason = format!("its worker failed ({cause}). Try kernarg diff");
                self.failures.push(("The list of changes".into(), reason));
                Stage::Failed
            }
            _ => return None,
        };
        self.change_search.as_mut()?.stage = stage;
        self.show_awaited_change()
    }

    pub(super) fn show_awaited_change(&mut self) -> Option<()> {
        let topics = &self.changes().filter(|_| self.awaits_change)?.topics;
        let first = topics.iter().find_map(|topic| topic.entries.first().copied());
        self.awaits_change = false;
        self.show_entry(first?)
    }
}

fn refused(file: &FileRef, reason: &str) -> Stage {
    Stage::Refused(format!("Not compared. {}: {}.", file.name, safe(reason)))
}

fn place_in_files(changes: &mut Changes, files: [&FileRef; 2], targets: Option<[usize; 2]>) {
    for (side, file) in files.into_iter().enumerate() {
        let kernels: Vec<_> =
            file.catalog.borrow().kernels_for(targets.map(|targets| targets[side])).collect();
        for place in changes.entries.iter_mut().map(|entry| &mut entry.kernels[side]) {
            // A link's one kernel is compared once for each target of the other side.
            *place = place.and_then(|at| kernels.get(at).or(kernels.last()).copied());
        }
    }
}
