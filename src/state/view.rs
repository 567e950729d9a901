//! What is in view, as one value. The bar, the list, the diagram, the address, exports and Back are
//! all drawn from it.

use kernarg_core::abi::Abi;
use kernarg_core::link::{Link, Selected};

use super::{Comparing, FileId, FileRef, KernelId, State, Subject, Values};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Screen {
    #[default]
    Start,
    Inspect,
    Compare,
    Reference,
}

/// What stands beside the diagram.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Panel {
    #[default]
    Fields,
    Launch,
    Host,
    Dump,
    Metadata,
}

#[derive(Clone, Default, PartialEq)]
pub struct View {
    pub screen: Screen,
    /// It may have no kernel.
    pub file: Option<FileId>,
    pub of_file: FileView,
    pub comparing: Option<Comparing>,
}

/// What each file remembers.
#[derive(Clone, Default, PartialEq)]
pub struct FileView {
    pub kernel: Option<usize>,
    /// Otherwise the target is the kernel's own, so the two cannot differ.
    pub lists_all_targets: bool,
    /// The version that was asked for, which may be the kernel's own.
    pub version: Option<Abi>,
    pub part: Option<usize>,
    pub panel: Panel,
    pub values: Values,
}

impl View {
    pub fn kernel(&self) -> Option<KernelId> {
        Some(KernelId { file: self.file?, kernel: self.of_file.kernel? })
    }

    /// Whether going from `other` to this is a step for Back to undo.
    pub fn is_another_place(&self, other: &Self) -> bool {
        let place = |view: &Self| match view.screen {
            Screen::Inspect => (view.file, view.kernel(), view.of_file.version, None),
            Screen::Compare => (None, None, None, view.comparing.map(|it| it.panes)),
            Screen::Start | Screen::Reference => (None, None, None, None),
        };
        self.screen != other.screen || place(self) != place(other)
    }
}

impl State {
    pub fn view_of(&self, file: FileId) -> Option<&FileView> {
        if self.view.file == Some(file) {
            Some(&self.view.of_file)
        } else {
            self.remembered.get(&file)
        }
    }

    /// The target whose kernels are listed. `None` lists all.
    pub fn target_of(&self, file: &FileRef) -> Option<usize> {
        let view = self.view_of(file.id);
        let kernel = view.and_then(|view| view.kernel).or(file.has_kernels().then_some(0))?;
        (!view.is_some_and(|view| view.lists_all_targets))
            .then(|| file.catalog.borrow().target_of(kernel))
    }

    /// Puts a file in view as it was left.
    pub(super) fn enter(&mut self, id: FileId) {
        if self.view.file == Some(id) {
            return;
        }
        // Whoever is checking host code wants the same of the next build.
        let fresh = FileView { panel: self.view.of_file.panel, ..FileView::default() };
        let entered = self.remembered.shift_remove(&id).unwrap_or(fresh);
        let left = std::mem::replace(&mut self.view.of_file, entered);
        match self.view.file.replace(id) {
            Some(old) => drop(self.remembered.insert(old, left)),
            // A dump or host code may come before any binary.
            None if self.view.of_file.kernel.is_none() => self.view.of_file = left,
            None => {}
        }
    }

    /// The kernel in view as it was built.
    pub(super) fn built_subject(&self) -> Option<Subject> {
        self.subject_of(self.view.kernel()?, None)
    }

    /// The version that the kernel in view is projected to. Host code and values are for a real build.
    pub fn projection(&self) -> Option<Abi> {
        let FileView { version, panel, .. } = self.view.of_file;
        let layout = self.built_subject()?.layout;
        version.filter(|&abi| {
            abi != layout.abi()
                && layout.projected_from.is_none()
                && !matches!(panel, Panel::Host | Panel::Dump)
        })
    }

    pub fn subject(&self) -> Option<Subject> {
        self.subject_of(self.view.kernel()?, self.projection())
    }

    /// Whether it could: a file of the view may have been closed since.
    pub fn return_to(&mut self, mut view: View) -> bool {
        let is_open = |id| self.file(id).is_some();
        view.comparing.take_if(|comparing| !comparing.panes.iter().all(|pane| is_open(pane.file)));
        let is_whole = match view.screen {
            Screen::Inspect => view.file.is_some_and(is_open),
            Screen::Compare => view.comparing.is_some(),
            _ => true,
        };
        if !is_whole {
            return false;
        }
        if let Some(file) = view.file.filter(|&id| is_open(id)) {
            self.enter(file);
            self.view.of_file = view.of_file;
        }
        (self.view.screen, self.view.comparing) =
            (view.screen, view.comparing.or(self.view.comparing));
        self.stop_awaiting();
        self.failures.clear();
        self.settle();
        true
    }

    /// What is in view, if that is a kernel or two.
    pub fn link(&self) -> Option<Link> {
        let (mut link, selected) = match self.view.screen {
            Screen::Inspect => {
                (Link::new(self.subject()?.side()), self.view.of_file.part.map(|part| (0, part)))
            }
            Screen::Compare => {
                let Comparing { panes, selected, .. } = self.view.comparing?;
                (Link::of_change(panes.map(|pane| Some(self.subject_in(pane)?.side())))?, selected)
            }
            Screen::Start | Screen::Reference => return None,
        };
        if let Some(Ok(reading)) = self.reading().filter(|_| self.links_values()) {
            link.first.set_values(reading.capture, &reading.decoded);
        }
        link.first.host = self.host_comparison().and_then(|comparison| Some(comparison.ok()?.host));
        let last = usize::from(link.second.is_some());
        link.selected = selected.map(|(side, part)| Selected { side: side.min(last), part });
        Some(link)
    }

    /// For the browser's tab and history.
    pub fn title(&self) -> String {
        let name = |id: KernelId| {
            Some((
                self.file(id.file)?.catalog.borrow().short_name(id.kernel),
                &self.file(id.file)?.name,
            ))
        };
        let subject = match (self.view.screen, self.view.comparing) {
            (Screen::Inspect, _) => {
                self.view.kernel().and_then(name).map(|(kernel, file)| format!("{kernel} · {file}"))
            }
            (Screen::Compare, Some(Comparing { panes, .. })) => {
                let [old, new] =
                    panes.map(|pane| self.file(pane.file).map_or("", |file| &file.name));
                panes
                    .iter()
                    .find_map(|pane| name(pane.id()?))
                    .map(|(kernel, _)| format!("{kernel} · {old} → {new}"))
            }
            (Screen::Reference, _) => Some("ABI reference".into()),
            _ => None,
        };
        subject.map_or("Kernarg".into(), |subject| format!("{subject} · Kernarg"))
    }
}
