//! Reads an input that describes layouts and holds no binary: a link, or saved JSON.

use std::ops::ControlFlow;

use kernarg_core::{Kernel, ObjectInfo, Problem};
use kernarg_render::described::Described;

use super::names::Names;
use super::unit::Item;
use super::{Entry, Object};
use crate::selection::Selection;

pub fn walk<B>(
    described: &Described,
    selection: &Selection,
    mut visit: impl FnMut(Item) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let reader = Reader { selection, names: Names::default() };
    described.objects().iter().try_for_each(|saved| {
        let (info, problem) = (saved.info.clone(), saved.problem.clone());
        visit(reader.read(saved.index, info, problem, &saved.kernels))
    })
}

struct Reader<'a> {
    selection: &'a Selection,
    names: Names,
}

impl Reader<'_> {
    fn read(
        &self,
        index: usize,
        info: ObjectInfo,
        problem: Option<Problem>,
        kernels: &[Kernel],
    ) -> Item {
        let has_kernels = !kernels.is_empty();
        let mut object =
            Object { index, info, problem, entries: Vec::new(), has_kernels, place_in_unit: None };
        if self.selection.object.is_some_and(|wanted| wanted != index) {
            return Item::Skipped(object);
        }
        if self.selection.takes_target(object.info.target.as_deref()) {
            object.entries = kernels.iter().filter_map(|kernel| self.entry(kernel)).collect();
        } else if object.info.target.is_some() || !object.is_damaged() {
            // Otherwise damage may have taken the very target that is asked for.
            return Item::Skipped(object);
        }
        Item::Selected(object)
    }

    fn entry(&self, kernel: &Kernel) -> Option<Entry> {
        let demangled = self.names.demangle(&kernel.name);
        let fit = self.selection.fit(kernel, &demangled)?;
        Some(Entry { kernel: kernel.clone(), demangled, metadata: String::new(), fit })
    }
}
