//! Opens layouts that no worker reads: a link, a planned signature, or the sides of a diff.

use kernarg_core::Kernel;
use kernarg_core::link::{Link, Side};
use kernarg_render::plain::safe;

use super::captured::Evidence;
use super::{Catalog, FileRef, KernelId, Origin, Pane, Screen, State};
use crate::worker::protocol::Batch;

impl State {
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
