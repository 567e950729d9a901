//! Gives files to workers, and keeps those up with what the page needs.

use yew::Callback;

use super::{Action, FileRef, State};
use crate::upload::Upload;
use crate::worker::Handle;
use crate::worker::protocol::{OtherFiles, Report, Request};

impl State {
    /// Each upload becomes a file, and is read by a worker from `hire`.
    pub fn start_reading(
        &mut self,
        uploads: &[Upload],
        act: &Callback<Action>,
        mut hire: impl FnMut(&Callback<Report>) -> Option<Handle>,
    ) {
        let named = uploads.iter().map(|upload| (upload.name.clone(), upload.size()));
        for (upload, file) in uploads.iter().zip(self.add_files(named)) {
            file.upload.replace(upload.message());
            let id = file.id;
            let worker = hire(&act.reform(move |report| Action::Report(id, report)));
            file.worker.replace(worker.inspect(|worker| worker.read(&file.upload.borrow())));
        }
    }

    /// After each change.
    pub fn brief_workers(&self) {
        self.examine_in_view();
        for file in &self.files {
            let others = self.others_than(file);
            if file.others.replace(others) != others {
                ask(file, &Request::MakeRoomFor(others));
            }
        }
    }

    /// Asks for the descriptor, debug info and loads of each kernel in view, once.
    fn examine_in_view(&self) {
        let panes = self.view.comparing.iter().flat_map(|comparing| comparing.panes);
        for id in panes.filter_map(|pane| pane.id()).chain(self.view.kernel()) {
            let Some(file) = self.file(id.file) else { continue };
            file.catalog.borrow_mut().examined.entry(id.kernel).or_insert_with(|| {
                ask(file, &Request::Examine(id.kernel));
                None
            });
        }
    }

    fn others_than(&self, file: &FileRef) -> OtherFiles {
        let others = self.files.iter().filter(|other| other.id != file.id);
        let doing = |other: &FileRef| {
            if other.is_read() { OtherFiles::Listed } else { OtherFiles::Listing }
        };
        others.map(doing).max().unwrap_or(OtherFiles::None)
    }
}

fn ask(file: &FileRef, request: &Request) {
    file.worker.borrow().iter().for_each(|worker| worker.ask(request));
}
