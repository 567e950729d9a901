//! The view as something to return to, and as a link.

use kernarg_core::Kernel;
use kernarg_core::abi::Abi;
use kernarg_core::link::{Link, Selected, Side};
use kernarg_render::plain::safe;

use super::captured::Evidence;
use super::{Catalog, Comparing, FileId, FileRef, KernelId, Origin, Pane, Screen, State};
use crate::worker::protocol::Batch;

/// What Back restores.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub screen: Screen,
    file: Option<FileId>,
    kernel: Option<KernelId>,
    projection: Option<Abi>,
    part: Option<usize>,
    comparing: Option<Comparing>,
}

impl State {
    pub fn place(&self) -> Place {
        let Self { screen, file, kernel, projection, part, comparing, .. } = *self;
        match screen {
            Screen::Inspect => Place { screen, file, kernel, projection, part, comparing: None },
            Screen::Compare => Place { screen, comparing, ..Place::default() },
            Screen::Start | Screen::Reference => Place { screen, ..Place::default() },
        }
    }

    /// Whether it could: a file of the place may have been closed since.
    pub fn return_to(&mut self, place: Place) -> bool {
        let panes = place.comparing.into_iter().flat_map(|comparing| comparing.panes);
        if panes.map(|pane| pane.file).chain(place.file).any(|id| self.file(id).is_none()) {
            return false;
        }
        (self.screen, self.awaits_change) = (place.screen, false);
        if place.screen == Screen::Inspect {
            self.file = place.file;
            self.show_kernel(place.kernel);
            (self.projection, self.part) = (place.projection, place.part);
        }
        self.comparing = place.comparing.or(self.comparing);
        self.list_changes();
        true
    }

    /// What is in view, if that is a kernel or two.
    pub fn link(&self) -> Option<Link> {
        let (subjects, selected) = match self.screen {
            Screen::Inspect => ([self.subject(), None], self.part.map(|part| (0, part))),
            Screen::Compare => {
                let Comparing { panes, selected, .. } = self.comparing?;
                (panes.map(|pane| self.subject_in(pane)), selected)
            }
            Screen::Start | Screen::Reference => return None,
        };
        let mut sides = subjects.iter().flatten().map(|subject| subject.side());
        let mut link = Link::new(sides.next()?);
        link.second = sides.next();
        if self.captured.is_in_link {
            link.first.capture = self.reading().and_then(|reading| Some(reading.ok()?.capture));
        }
        let last = usize::from(link.second.is_some());
        link.selected = selected.map(|(side, part)| Selected { side: side.min(last), part });
        Some(link)
    }

    pub(super) fn open_planned(&mut self, kernel: Kernel) {
        self.files.retain(|file| file.origin != Origin::Planned);
        let catalog = Catalog::of_side(&Side::new(kernel, None));
        let id = self.add_catalog("Planned signature", Origin::Planned, catalog, Vec::new());
        self.awaited = vec![id.file];
        self.show_awaited();
    }

    /// Opens before and after as two files, and compares them.
    pub(super) fn open_sides(&mut self, name: &str, [old, new]: [Vec<Batch>; 2], notes: &[String]) {
        let [old, new] = [(old, "before"), (new, "after")].map(|(batches, side)| {
            let mut catalog = Catalog::default();
            batches.into_iter().for_each(|batch| catalog.add(batch));
            self.add_catalog(&format!("{name}, {side}"), Origin::Diff, catalog, notes.to_vec())
        });
        let has_kernels = |id: KernelId| self.file(id.file).is_some_and(|file| file.has_kernels());
        let can_compare = has_kernels(old) && has_kernels(new);
        self.awaited = vec![if has_kernels(old) { old.file } else { new.file }];
        self.show_awaited();
        if can_compare {
            self.compare_with(old, Some(new.file));
        }
    }

    /// Gives its first kernel.
    fn add_catalog(
        &mut self,
        name: &str,
        origin: Origin,
        catalog: Catalog,
        notes: Vec<String>,
    ) -> KernelId {
        let file = self.next_id;
        self.files.push(FileRef::of_catalog(file, name, origin, catalog, notes));
        self.next_id += 1;
        KernelId { file, kernel: 0 }
    }

    /// Each side of a link is opened as a file of one kernel, so it can be held against others.
    pub fn open_link(&mut self, text: &str) {
        self.failures.clear();
        let link = match Link::parse(text) {
            Ok(link) => link,
            Err(error) => {
                self.failures.push(("Link".into(), safe(&error.to_string()).into()));
                self.screen = Screen::Start;
                return;
            }
        };
        self.files.retain(|file| file.origin != Origin::Link);
        let names: &[_] = if link.second.is_some() { &["Link, A", "Link, B"] } else { &["Link"] };
        let sides = link.sides().zip(names);
        let panes: Vec<_> = sides
            .map(|(side, name)| {
                Pane::new(self.add_catalog(
                    name,
                    Origin::Link,
                    Catalog::of_side(side),
                    link.notes(),
                ))
            })
            .collect();
        self.awaited = vec![panes[0].file];
        self.show_awaited();
        let selected = link.selected.map(|selected| (selected.side, selected.part));
        match panes[..] {
            [first, second] => {
                self.compare([first, second]);
                self.comparing.iter_mut().for_each(|comparing| comparing.selected = selected);
            }
            _ => self.part = selected.map(|(_, part)| part),
        }
        if let Some(capture) = link.first.capture {
            self.take_evidence(Some(Ok(Evidence::Dump(capture))), Some("the link".into()));
            self.captured.is_in_link = true;
        }
    }
}
