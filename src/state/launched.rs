//! Finds the kernel of a logged launch among the open files.

use kernarg_core::hip_log::{Candidates, Launch};
use kernarg_render::plain::{fit_middle, safe};

use super::{KernelId, Panel, Screen, State, Values};

/// One of several layouts that a launch fits.
#[derive(Clone, PartialEq)]
pub struct Candidate {
    pub id: KernelId,
    pub title: String,
}

impl State {
    /// Brings the kernel of a log's launch into view with its values, if an open file has it.
    pub(super) fn show_launched(&mut self, values: &Values) -> Option<()> {
        let Candidates { kernels, names, .. } =
            candidates(self, values.log()?.launches.get(values.launch)?);
        let mut values = values.clone();
        (values.names, values.awaits_choice) = (names, kernels.len() > 1);
        values.candidates = kernels
            .iter()
            .filter(|_| kernels.len() > 1)
            .filter_map(|&id| self.candidate(id))
            .collect();
        self.show_with(*kernels.first()?, values);
        Some(())
    }

    pub(super) fn show_with(&mut self, id: KernelId, mut values: Values) {
        let Some(file) = self.file(id.file) else { return };
        file.collapsed.set(false);
        self.show_kernel(id);
        values.linked_for = None;
        (self.view.screen, self.view.of_file.panel, self.view.of_file.values) =
            (Screen::Inspect, Panel::Dump, values);
        if !self.listed.ids().any(|listed| listed == id) {
            (self.filter, self.only) = Default::default();
            self.relist();
        }
    }

    fn candidate(&self, id: KernelId) -> Option<Candidate> {
        let subject = self.subject_of(id, None)?;
        let name = fit_middle(&subject.name.demangled.to_string(), 120);
        let target = subject.target.as_deref().unwrap_or(kernarg_core::target::UNKNOWN);
        let title = format!(
            "{name} · {} bytes · {} · {}",
            subject.layout.size(),
            safe(target),
            self.file(id.file)?.name
        );
        Some(Candidate { id, title })
    }
}

/// Among kernels with one layout, those of the latest file and of its listed target come first.
fn candidates(state: &State, launch: &Launch) -> Candidates<KernelId> {
    let catalogs: Vec<_> =
        state.files.iter().rev().map(|file| (file, file.catalog.borrow())).collect();
    launch.candidates(catalogs.iter().flat_map(|(file, catalog)| {
        let is_named: Vec<_> =
            catalog.names.iter().map(|name| launch.is_of(&name.mangled, &name.demangled)).collect();
        let mut kernels: Vec<_> = catalog
            .kernels_for(None)
            .filter(|&kernel| is_named[catalog.kernels[kernel].name])
            .collect();
        let listed = state.target_of(file);
        kernels.sort_by_key(|&kernel| listed != Some(catalog.target_of(kernel)));
        kernels.into_iter().map(|kernel| {
            let row = catalog.kernels[kernel];
            (
                KernelId { file: file.id, kernel },
                &*catalog.names[row.name].mangled,
                &*catalog.layouts[row.layout],
            )
        })
    }))
}
