//! Files as they are opened, read and closed.

use kernarg_core::{plan, text};
use kernarg_render::plain::safe;
use yew::AttrValue;

use super::values::Evidence;
use super::{
    Action, FileId, FileRef, HostAction, HostFiles, KernelId, Only, PASTED, Panel, Screen, State,
    Values, is_host_source,
};
use crate::worker::protocol::{Badge, Report};

impl State {
    /// Makes room for files that were chosen together, given by name and size.
    pub fn add_files(&mut self, files: impl Iterator<Item = (String, u64)>) -> Vec<FileRef> {
        let mut added = Vec::new();
        for (name, size) in files {
            added.push(FileRef::new(self.next_id, &self.unused_name(&name), size));
            self.files.extend(added.last().cloned());
            self.next_id += 1;
        }
        self.awaited = added.iter().map(|file| file.id).collect();
        self.pair = self.awaited[..].try_into().ok();
        self.failures.clear();
        self.relist();
        added
    }

    /// Two builds of one library often have one name.
    fn unused_name(&self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        names
            .find(|name| self.files.iter().all(|file| file.name != *safe(name)))
            .unwrap_or_default()
    }

    /// Takes a file with no kernels as what it is, if that is anything.
    fn claim(&mut self, file: &FileRef, bytes: Vec<u8>, reason: &str) {
        self.close(file.id);
        let pasted = file.name.starts_with(PASTED).then(|| text::decode(&bytes).into_owned());
        let planned = || plan::plan(pasted.as_ref()?, plan::Options::default()).ok();
        match self.as_dump(&bytes) {
            _ if is_host_source(&file.name) => {
                self.reduce(Action::HostFiles(Ok(HostFiles(vec![(file.name.clone(), bytes)]))))
            }
            Some(Ok(dump)) => self.take_values(Values::new(Ok(dump), Some(&file.name))),
            _ if let Some(text) = pasted.clone().filter(|_| self.shows(Panel::Host)) => {
                self.host.apply(HostAction::Text(text))
            }
            _ if let Some(plan) = planned() => self.open_planned(plan.kernel, plan.notes),
            unread => self.failures.push((
                file.name.clone(),
                safe(&unread.and_then(Result::err).unwrap_or(reason.into())).into(),
            )),
        }
    }

    pub(super) fn take_report(&mut self, id: FileId, report: Report) {
        let Some(file) = self.file(id).cloned() else { return };
        match report {
            Report::Batch(batch) => {
                file.progress.set(Some(batch.read_to));
                file.catalog.borrow_mut().add(batch);
                self.extend_list();
            }
            Report::Done(Ok(notes)) => {
                file.progress.set(None);
                file.notes.borrow_mut().extend(notes);
                self.show_awaited();
                if let Some(log) = self.awaiting_log.take()
                    && self.show_launched(&log).is_none()
                {
                    self.awaiting_log = Some(log);
                }
            }
            Report::Done(Err(reason)) => self.fail(&file, &reason),
            Report::Log(log) => {
                self.close(id);
                self.take_values(Values::new(Ok(Evidence::Log(log)), Some(&file.name)));
            }
            Report::Trace(groups) => *file.traced.borrow_mut() = Some(super::Traced::new(groups)),
            Report::Launches(page) => {
                if let Some(traced) = &mut *file.traced.borrow_mut() {
                    traced.page = page.into();
                }
            }
            Report::Launch(launch, asked_for) => {
                self.take_launch(&file, launch, asked_for);
            }
            Report::Unclaimed { reason, bytes } => self.claim(&file, bytes, &reason),
            Report::Sides(sides, notes) => {
                self.close(id);
                self.open_sides(&file, sides, &notes);
            }
            Report::Died(cause) => self.take_failure(&file, &cause),
            Report::Metadata { kernel, text } => {
                let wanted = self
                    .metadata
                    .iter_mut()
                    .filter(|(wanted, _)| *wanted == KernelId { file: id, kernel });
                wanted.for_each(|(_, shown)| *shown = Some(text.clone().into()));
            }
            Report::Changes(_) | Report::Refused { .. } => {}
            Report::Examined { kernel, found } => {
                file.catalog.borrow_mut().examined.insert(kernel, Some(found));
            }
            Report::Badges { first, badges } => {
                let mut catalog = file.catalog.borrow_mut();
                catalog.badges.resize(first, Badge::default());
                catalog.badges.extend(badges);
                drop(catalog);
                if self.only == Only::Faulty {
                    self.extend_list();
                }
            }
        }
        self.show_awaited();
        self.compare_pair();
    }

    pub(super) fn show_awaited(&mut self) {
        let Some(first) = self.awaited.iter().find_map(|&id| self.file(id)) else { return };
        if first.is_read() || first.has_kernels() {
            let id = first.id;
            self.awaited.clear();
            (self.filter, self.only) = (AttrValue::default(), Only::All);
            self.relist();
            self.show_file(id);
        }
    }

    pub(super) fn stop_reading(&mut self, id: FileId) {
        const REASON: &str = "reading was stopped";
        match self.file(id).cloned() {
            Some(file) if file.has_kernels() => self.end_early(&file, REASON),
            Some(file) => self.fail(&file, REASON),
            None => {}
        }
    }

    fn take_failure(&mut self, file: &FileRef, cause: &str) {
        let advice = "The file may need more memory than a browser allows; try the kernarg command";
        let reason = format!("the reader failed ({cause}). {advice}");
        if !file.has_kernels() {
            return self.fail(file, &reason);
        }
        self.failures.push((file.name.clone(), safe(&reason).into()));
        self.end_early(file, "the reader failed");
    }

    /// Keeps the kernels that are known.
    fn end_early(&mut self, file: &FileRef, reason: &str) {
        file.worker.take();
        file.is_cut_short.set(!file.is_read());
        let loss = match file.progress.take() {
            Some(_) => "the list may not be whole",
            None => "findings may be missing",
        };
        file.notes.borrow_mut().push(format!("{loss}: {reason}"));
        self.metadata = None;
        self.show_awaited();
    }

    fn fail(&mut self, file: &FileRef, reason: &str) {
        self.failures.push((file.name.clone(), safe(reason).into()));
        self.close(file.id);
    }

    /// The file that was in view before takes its place.
    pub(super) fn close(&mut self, id: FileId) {
        self.files.extract_if(.., |file| file.id == id).for_each(|file| drop(file.worker.take()));
        self.remembered.shift_remove(&id);
        self.relist();
        if self
            .view
            .comparing
            .take_if(|comparing| comparing.panes.iter().any(|pane| pane.file == id))
            .is_some()
            && self.view.screen == Screen::Compare
        {
            self.view.screen = Screen::Inspect;
        }
        if self.view.file == Some(id) {
            (self.view.file, self.view.of_file) = Default::default();
            let screen = self.view.screen;
            let with_kernels = self
                .files
                .iter()
                .rfind(|file| file.has_kernels() || file.is_read())
                .map(|file| file.id);
            match self.remembered.keys().last().copied().or(with_kernels) {
                Some(next) => {
                    self.show_file(next);
                    self.view.screen = screen;
                }
                None if screen == Screen::Inspect => self.view.screen = Screen::Start,
                None => {}
            }
        }
        self.show_awaited();
    }

    /// Two files that came together are compared once read, if they have a kernel in common.
    fn compare_pair(&mut self) {
        let Some([Some(first), Some(second)]) = self.pair.map(|ids| ids.map(|id| self.file(id)))
        else {
            return;
        };
        if first.is_read() && second.is_read() {
            let are_related = first.catalog.borrow().shares_a_name(&second.catalog.borrow());
            let panes = self.view.kernel().filter(|_| are_related).zip(Some(second.id));
            self.pair = None;
            if let Some((id, other)) = panes {
                self.compare_with(id, Some(other));
            }
        }
    }
}
