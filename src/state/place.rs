//! The view as something to return to, and as a link.

use kernarg_core::abi::Abi;
use kernarg_core::link::{Link, Selected};

use super::{Comparing, FileId, KernelId, Screen, State};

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
        let mut link = Link::of_sides(subjects.iter().flatten().map(|subject| subject.side()))?;
        if self.captured.is_in_link {
            link.first.capture = self.reading().and_then(|reading| Some(reading.ok()?.capture));
        }
        let last = usize::from(link.second.is_some());
        link.selected = selected.map(|(side, part)| Selected { side: side.min(last), part });
        Some(link)
    }
}
