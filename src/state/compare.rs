//! What the Compare screen sets side by side.

use kernarg_core::abi::Abi;

use super::{FileId, KernelId, Screen, State, Subject};

#[derive(Clone, Copy, PartialEq)]
pub struct Pane {
    pub file: FileId,
    /// `None` if the other pane's kernel has no counterpart here.
    pub kernel: Option<usize>,
    pub projection: Option<Abi>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Comparing {
    pub panes: [Pane; 2],
    /// The two targets that the user picked, or that one file is compared on. `None` compares all.
    pub targets: Option<[usize; 2]>,
    /// A pane, and a part of its layout.
    pub selected: Option<(usize, usize)>,
    /// The listed change that the panes show.
    pub entry: Option<usize>,
}

/// Those with two values start with a pane. Pane 0 leads: pane 1 follows it where it can.
pub enum CompareAction {
    File(usize, FileId),
    Target(usize, usize),
    Kernel(usize, usize),
    Project(usize, Option<Abi>),
    Select(usize, Option<usize>),
    Entry(usize),
    Swap,
}

impl Pane {
    pub fn new(id: KernelId) -> Self {
        Self { file: id.file, kernel: Some(id.kernel), projection: None }
    }

    pub(super) fn id(self) -> Option<KernelId> {
        Some(KernelId { file: self.file, kernel: self.kernel? })
    }
}

impl State {
    pub fn subject_in(&self, pane: Pane) -> Option<Subject> {
        self.subject_of(pane.id()?, pane.projection)
    }

    /// Compares the kernel in view with the likeliest thing: its projection if that is in view,
    /// else the nearest file, else another target, else its projection.
    pub(super) fn start_comparing(&mut self) -> Option<()> {
        let id = self.view.kernel()?;
        let others = self.files.iter().filter(|file| file.id != id.file && file.has_kernels());
        self.compare_with(id, others.map(|file| file.id).min_by_key(|file| file.abs_diff(id.file)))
    }

    pub(super) fn compare_with(&mut self, id: KernelId, other: Option<FileId>) -> Option<()> {
        let own = Pane::new(id);
        let layout = self.subject_in(own)?.layout;
        let projected = Pane { projection: Some(layout.abi().other()), ..own };
        let panes = match other {
            _ if self.projection().is_some() => [own, projected],
            Some(file) if file < id.file => [self.counterpart(id, file, None)?, own],
            Some(file) => [own, self.counterpart(id, file, None)?],
            None => {
                let target = self.file(id.file)?.catalog.borrow().other_target(id.kernel);
                [own, target.map_or(Some(projected), |_| self.counterpart(id, id.file, target))?]
            }
        };
        self.compare(panes, None);
        // Nobody chose the first kernel, so a change is of more interest.
        self.awaits_change = id.kernel == 0 && self.lists_changes();
        self.show_awaited_change()
    }

    pub(super) fn compare(&mut self, panes: [Pane; 2], picked: Option<[usize; 2]>) {
        let targets =
            if panes[0].file == panes[1].file { self.targets_of(panes).or(picked) } else { picked };
        self.view.comparing = Some(Comparing { panes, targets, selected: None, entry: None });
        self.view.screen = Screen::Compare;
        self.list_changes();
    }

    pub(super) fn apply_to_comparison(&mut self, action: CompareAction) -> Option<()> {
        let comparing = self.view.comparing.as_mut()?;
        let (mut panes, picked) = (comparing.panes, comparing.targets);
        let picks_target = matches!(action, CompareAction::Target(..));
        let anchor = |side: usize| panes[side].id().or(panes[1 - side].id());
        let (side, pane) = match action {
            CompareAction::Select(side, part) => {
                comparing.selected = part.map(|part| (side, part));
                return Some(());
            }
            CompareAction::Project(side, abi) => {
                (comparing.panes[side].projection, comparing.selected) = (abi, None);
                return Some(());
            }
            CompareAction::Entry(entry) => return self.show_entry(entry),
            CompareAction::Swap => {
                self.compare([panes[1], panes[0]], picked.map(|[old, new]| [new, old]));
                return Some(());
            }
            CompareAction::File(side, file) => {
                let like = anchor(1 - side).unwrap_or(KernelId { file, kernel: 0 });
                (side, self.counterpart(like, file, None)?)
            }
            CompareAction::Target(side, target) => {
                let file = panes[side].file;
                let like = anchor(side).unwrap_or(KernelId { file, kernel: 0 });
                (side, self.counterpart(like, file, Some(target))?)
            }
            CompareAction::Kernel(side, kernel) => {
                (side, Pane { kernel: Some(kernel), ..panes[side] })
            }
        };
        let is_new_file = pane.file != panes[side].file;
        panes[side] = pane;
        if side == 0 && !is_new_file {
            panes[1] = self.following(panes).unwrap_or(panes[1]);
        }
        let [first, second] = panes.map(|pane| self.subject_in(pane).map(|subject| subject.target));
        let keeps_pick = (picks_target || picked.is_some()) && !is_new_file && first != second;
        self.compare(panes, self.targets_of(panes).filter(|_| keeps_pick));
        Some(())
    }

    /// The second pane, moved to the kernel that the first has come to.
    fn following(&self, [first, second]: [Pane; 2]) -> Option<Pane> {
        if second.file == first.file && second.projection != first.projection {
            return Some(Pane { kernel: first.kernel, ..second });
        }
        let target = self.targets_of([first, second]).map(|targets| targets[1]);
        let target = target.filter(|_| first.file == second.file);
        let next = self.counterpart(first.id()?, second.file, target)?;
        let name = |pane| Some(self.subject_in(pane)?.name.demangled.name.clone());
        (next.id() != first.id() && name(next) == name(first))
            .then_some(Pane { projection: second.projection, ..next })
    }

    fn counterpart(&self, like: KernelId, file: FileId, target: Option<usize>) -> Option<Pane> {
        let like = self.subject_of(like, None)?;
        let kernel = self.file(file)?.catalog.borrow().most_like(&like, target)?;
        Some(Pane::new(KernelId { file, kernel }))
    }

    fn targets_of(&self, panes: [Pane; 2]) -> Option<[usize; 2]> {
        let [first, second] =
            panes.map(|pane| Some(self.file(pane.file)?.catalog.borrow().target_of(pane.kernel?)));
        Some([first?, second?])
    }

    pub(super) fn show_entry(&mut self, entry: usize) -> Option<()> {
        let kernels = self.changes()?.entries.get(entry)?.kernels;
        let comparing = self.view.comparing.as_mut()?;
        for (pane, kernel) in comparing.panes.iter_mut().zip(kernels) {
            (pane.kernel, pane.projection) = (kernel, None);
        }
        (comparing.entry, comparing.selected, self.list_is_open) = (Some(entry), None, false);
        Some(())
    }
}
