//! Files as they are opened, read and closed.

use kernarg_render::plain::safe;
use yew::AttrValue;

use super::{FileId, FileRef, KernelId, Only, Panel, Screen, State};
use crate::worker::protocol::{Badge, Report, Request};

impl State {
    /// Makes room for files that were chosen together, given by name and size.
    pub fn add_files(&mut self, files: impl Iterator<Item = (String, u64)>) -> Vec<FileRef> {
        let added: Vec<_> = files
            .zip(self.next_id..)
            .map(|((name, size), id)| FileRef::new(id, &name, size))
            .collect();
        self.next_id += added.len() as FileId;
        self.awaited = added.iter().map(|file| file.id).collect();
        self.pair = self.awaited[..].try_into().ok();
        self.files.extend(added.iter().cloned());
        self.failures.clear();
        self.relist();
        added
    }

    pub(super) fn take_report(&mut self, id: FileId, report: Report) {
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
                self.extend_list();
            }
            Report::Done(Ok(notes)) => {
                file.progress.set(None);
                file.notes.borrow_mut().extend(notes);
                self.show_awaited();
                if self.panel == Panel::Dump {
                    self.show_launched();
                }
            }
            Report::Done(Err(reason)) => self.fail(&file, &reason),
            Report::Unclaimed { reason, bytes } => match self.claim(&file.name, &bytes) {
                true => self.close(id),
                false => self.fail(&file, &reason),
            },
            Report::Sides(sides, notes) => {
                self.close(id);
                self.open_sides(&file.name, sides, &notes);
            }
            Report::Died(cause) => self.take_failure(&file, &cause),
            Report::Metadata { kernel, text }
                if self.kernel == Some(KernelId { file: id, kernel }) =>
            {
                self.metadata = Some(text.into())
            }
            Report::Metadata { .. } | Report::Changes(_) => {}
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
        self.list_changes();
    }

    /// Asks for the descriptor, debug info and loads of each kernel in view, once.
    pub fn examine_in_view(&self) {
        let panes = self.comparing.iter().flat_map(|comparing| comparing.panes);
        for id in panes.filter_map(|pane| pane.id()).chain(self.kernel) {
            let Some(file) = self.file(id.file) else { continue };
            file.catalog.borrow_mut().examined.entry(id.kernel).or_insert_with(|| {
                file.worker
                    .borrow()
                    .iter()
                    .for_each(|worker| worker.ask(&Request::Examine(id.kernel)));
                None
            });
        }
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
        self.list_changes();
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
        let loss = match file.progress.take() {
            Some(_) => "the list may not be whole",
            None => "findings may be missing",
        };
        file.notes.borrow_mut().push(format!("{loss}: {reason}"));
        self.load_metadata();
        self.show_awaited();
    }

    fn fail(&mut self, file: &FileRef, reason: &str) {
        self.failures.push((file.name.clone(), safe(reason).into()));
        self.close(file.id);
    }

    pub(super) fn close(&mut self, id: FileId) {
        self.files.extract_if(.., |file| file.id == id).for_each(|file| drop(file.worker.take()));
        self.relist();
        self.comparing.take_if(|comparing| comparing.panes.iter().any(|pane| pane.file == id));
        self.list_changes();
        if self.file == Some(id) {
            (self.file, self.kernel, self.screen) = (None, None, Screen::Start);
            self.awaited = self.files.iter().map(|file| file.id).collect();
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
            let panes = self.kernel.filter(|_| are_related).zip(Some(second.id));
            self.pair = None;
            if let Some((id, other)) = panes {
                self.compare_with(id, Some(other));
            }
        }
    }
}
