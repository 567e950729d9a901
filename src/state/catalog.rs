//! The kernels of one file, as its worker reports them.

use std::rc::Rc;

use indexmap::IndexMap;
use kernarg_core::Layout;
use kernarg_render::plain::safe;

use crate::worker::protocol::{Batch, Entry, Name, Object};

#[derive(Default)]
pub struct Catalog {
    pub objects: Vec<Object>,
    pub names: Vec<Rc<Name>>,
    /// For each name, what the filter searches.
    pub search_texts: Vec<String>,
    pub layouts: Vec<Rc<Layout>>,
    pub kernels: Vec<Entry>,
    /// How many kernels each target has, in file order.
    pub targets: IndexMap<String, usize>,
    /// For each object, its place in `targets`.
    object_targets: Vec<usize>,
}

/// One kernel, with all that its views need.
#[derive(Clone, PartialEq)]
pub struct Subject {
    pub name: Rc<Name>,
    pub layout: Rc<Layout>,
    pub target: Option<String>,
    pub wavefront_size: Option<u32>,
    /// Where it was read, in words.
    pub origin: String,
}

impl Catalog {
    pub fn add(&mut self, batch: Batch) {
        for object in &batch.objects {
            let target =
                self.targets.entry(object.info.target.clone().unwrap_or_else(|| "unknown".into()));
            self.object_targets.push(target.index());
            target.or_default();
        }
        for kernel in &batch.kernels {
            self.targets[self.object_targets[kernel.object]] += 1;
        }
        self.search_texts.extend(
            batch
                .names
                .iter()
                .map(|name| format!("{}\n{}", name.demangled, name.mangled).to_lowercase()),
        );
        self.objects.extend(batch.objects);
        self.names.extend(batch.names);
        self.layouts.extend(batch.layouts);
        self.kernels.extend(batch.kernels);
    }

    /// The place in `targets` of a kernel's target.
    pub fn target_of(&self, kernel: usize) -> usize {
        self.object_targets[self.kernels[kernel].object]
    }

    pub fn subject(&self, kernel: usize) -> Subject {
        let entry = self.kernels[kernel];
        let info = &self.objects[entry.object].info;
        let object = (self.objects.len() > 1).then(|| format!("code object {}", entry.object));
        let origin: Vec<_> =
            [object, info.member.clone(), info.bundle_id.clone()].into_iter().flatten().collect();
        Subject {
            name: self.names[entry.name].clone(),
            layout: self.layouts[entry.layout].clone(),
            target: info.target.clone(),
            wavefront_size: entry.wavefront_size,
            origin: safe(&origin.join(" · ")).into(),
        }
    }

    /// What is wrong with each code object that gave no kernels, or not all.
    pub fn problems(&self) -> impl Iterator<Item = (bool, String)> {
        self.objects.iter().enumerate().filter_map(|(index, Object { info, problem })| {
            let problem = problem.as_ref()?;
            let target =
                info.target.as_ref().map(|target| format!(" ({target})")).unwrap_or_default();
            Some((
                problem.is_damage(),
                safe(&format!("Code object {index}{target}: {problem}.")).into(),
            ))
        })
    }
}
