//! Opens layouts that no worker reads: a link, a planned signature, or the sides of a diff.

use kernarg_core::Kernel;
use kernarg_core::link::{Link, Side};
use kernarg_render::plain::safe;

use super::values::Evidence;
use super::{Catalog, FileRef, HostCode, KernelId, Origin, Pane, Panel, Screen, State, Values};
use crate::worker::protocol::Batch;

impl State {
    pub(super) fn open_planned(&mut self, kernel: Kernel, notes: Vec<String>) {
        self.close_all(Origin::Planned);
        let catalog = Catalog::of_side(&Side::new(kernel, None));
        let id = self.add_catalog("Planned signature", Origin::Planned, catalog, notes);
        self.awaited = vec![id.file];
        self.show_awaited();
    }

    fn close_all(&mut self, origin: Origin) {
        let ids: Vec<_> =
            self.files.iter().filter(|file| file.origin == origin).map(|file| file.id).collect();
        ids.into_iter().for_each(|id| self.close(id));
    }

    /// Opens before and after as two files, and compares them.
    pub(super) fn open_sides(
        &mut self,
        both: &FileRef,
        [old, new]: [Vec<Batch>; 2],
        notes: &[String],
    ) {
        let [old, new] = [(0, old, "before"), (1, new, "after")].map(|(side, batches, when)| {
            let mut catalog = Catalog::default();
            batches.into_iter().for_each(|batch| catalog.add(batch));
            let notes = if side == 0 { notes.to_vec() } else { Vec::new() };
            let id = self.add_catalog(
                &format!("{}, {when}", both.name),
                Origin::Diff(side),
                catalog,
                notes,
            );
            self.file(id.file)
                .into_iter()
                .for_each(|file| file.upload.borrow_mut().clone_from(&both.upload.borrow()));
            id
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
    pub(super) fn open_link(&mut self, text: &str) {
        self.failures.clear();
        let link = match Link::parse(text) {
            Ok(link) => link,
            Err(error) => {
                self.failures.push(("Link".into(), safe(&error.to_string()).into()));
                self.view.screen = Screen::Start;
                return;
            }
        };
        self.close_all(Origin::Link);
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
        // A link shows only what it holds.
        let view = &mut self.view.of_file;
        (view.panel, view.values) = Default::default();
        let selected = link.selected.map(|selected| (selected.side, selected.part));
        if link.first.capture.is_some() {
            (view.panel, view.values) = (
                Panel::Dump,
                Values::new(Ok(Evidence::Link(link.first.clone().into())), Some("the link")),
            );
            view.values.linked_for = view.kernel;
        }
        if link.first.host.is_some() {
            (self.host, view.panel) = (HostCode::default(), Panel::Host);
        }
        match panes[..] {
            [first, second] => {
                self.compare([first, second], None);
                self.view.comparing.iter_mut().for_each(|comparing| comparing.selected = selected);
            }
            _ => view.part = selected.map(|(_, part)| part),
        }
    }
}
