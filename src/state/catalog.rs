//! The kernels of one file, as its worker reports them.

use std::cell::Ref;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;
use kernarg_core::launch::confirm::Report;
use kernarg_core::link::Side;
use kernarg_core::target::processor;
use kernarg_core::{Kernel, Layout};
use kernarg_render::plain::safe;

use super::instances::Instances;
use super::numbering::Numbering;
use super::search::Search;
use crate::worker::Vocabulary;
use crate::worker::protocol::{Badge, Batch, CatalogRow, Name, Object};

#[derive(Default)]
pub struct Catalog {
    pub objects: Vec<Object>,
    pub names: Vec<Rc<Name>>,
    numbering: Numbering,
    search: Search,
    pub instances: Instances,
    pub layouts: Vec<Rc<Layout>>,
    /// For each layout, its bytes of padding.
    pub paddings: Vec<u32>,
    attributes: Vec<Rc<Kernel>>,
    /// The link that this is the catalog of, with all that it says beside the kernel.
    pub linked: Option<Rc<Side>>,
    pub kernels: Vec<CatalogRow>,
    /// The kernels that have been in view. `None` until the worker answers.
    pub examined: HashMap<usize, Option<Rc<Kernel>>>,
    /// For as many kernels as have been checked, from the first.
    pub badges: Vec<Badge>,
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
    /// All else that is known of the kernel. Its name and layout are the ones above.
    pub rest: Rc<Kernel>,
    pub linked: Option<Rc<Side>>,
    /// Where it was read, in words.
    pub origin: String,
}

impl Subject {
    pub fn kernel(&self) -> Kernel {
        let mut kernel = Kernel::clone(&self.rest);
        (kernel.name, kernel.layout) = (self.name.mangled.clone(), Layout::clone(&self.layout));
        kernel
    }

    pub fn report(&self) -> Option<&Report> {
        self.linked.as_ref()?.report()
    }

    pub fn side(&self) -> Side {
        let mut side = Side::new(self.kernel(), self.target.clone());
        side.report = self.report().cloned();
        side.fate = self.linked.as_ref().and_then(|linked| linked.fate);
        side
    }
}

impl Catalog {
    pub fn of_side(side: &Side) -> Self {
        let (kernel, info) = (&side.kernel, side.info());
        let mut catalog = Self { linked: Some(side.clone().into()), ..Self::default() };
        let mut words = Vec::new();
        catalog.add(Batch {
            objects: vec![Object { info, problem: None }],
            names: vec![Vocabulary::default().name(&kernel.name, &mut words)],
            words,
            layouts: vec![kernel.layout.clone().into()],
            attributes: vec![kernel.clone().into()],
            kernels: vec![CatalogRow { object: 0, name: 0, layout: 0, rest: 0 }],
            badges: vec![Badge::of(kernel)],
            ..Batch::default()
        });
        catalog
    }

    pub fn add(&mut self, mut batch: Batch) {
        let names = self.numbering.renumber(&mut batch);
        names.iter().for_each(|name| self.instances.add(name));
        self.names.extend(names);
        self.add_kernels(&batch);
        self.search.add(&self.names, &batch.words);
        self.paddings.extend(batch.layouts.iter().map(|layout| layout.usage().padding_bytes));
    }

    fn add_kernels(&mut self, batch: &Batch) {
        for object in &batch.objects {
            let target = self.targets.entry(object.info.target_name().into());
            self.object_targets.push(target.index());
            target.or_default();
        }
        for kernel in &batch.kernels {
            self.targets[self.object_targets[kernel.object]] += 1;
        }
        self.objects.extend_from_slice(&batch.objects);
        self.layouts.extend_from_slice(&batch.layouts);
        self.badges.extend_from_slice(&batch.badges);
        self.attributes.extend_from_slice(&batch.attributes);
        self.kernels.extend_from_slice(&batch.kernels);
    }

    /// How many kernels one target has, or all.
    pub fn count(&self, target: Option<usize>) -> usize {
        target.map_or(self.kernels.len(), |target| {
            self.targets.get_index(target).map_or(0, |it| *it.1)
        })
    }

    /// The place in `targets` of a kernel's target.
    pub fn target_of(&self, kernel: usize) -> usize {
        self.object_targets[self.kernels[kernel].object]
    }

    /// The kernels of one target, or of all.
    pub fn kernels_for(&self, target: Option<usize>) -> impl DoubleEndedIterator<Item = usize> {
        let is_wanted = move |&kernel: &usize| target.is_none_or(|at| at == self.target_of(kernel));
        (0..self.kernels.len()).filter(is_wanted)
    }

    /// A target with kernels, other than this kernel's.
    pub fn other_target(&self, kernel: usize) -> Option<usize> {
        let own = self.target_of(kernel);
        (0..self.targets.len()).find(|&target| target != own && self.targets[target] > 0)
    }

    pub fn names_matching(&self, filter: &str) -> Ref<'_, [bool]> {
        self.search.matching(&self.names, filter)
    }

    pub fn name_ranks(&self) -> Vec<u32> {
        self.search.ranks()
    }

    pub fn shares_a_name(&self, other: &Self) -> bool {
        let own: HashSet<_> = self.names.iter().map(|name| name.digest).collect();
        other.names.iter().any(|name| own.contains(&name.digest))
    }

    /// The first kernel that is nearest to `like` by name, and then by target.
    pub fn most_like(&self, like: &Subject, target: Option<usize>) -> Option<usize> {
        let wanted = like.target.as_deref();
        let by_name = |name: &Rc<Name>| {
            let is_namesake = name.digest == like.name.digest;
            8 * u8::from(is_namesake)
                + 2 * u8::from(is_namesake && name.mangled == like.name.mangled)
        };
        let by_target = |object: &Object| {
            let own = object.info.target.as_deref();
            4 * u8::from(own.map(processor) == wanted.map(processor)) + u8::from(own == wanted)
        };
        let names: Vec<_> = self.names.iter().map(by_name).collect();
        let objects: Vec<_> = self.objects.iter().map(by_target).collect();
        self.kernels_for(target).rev().max_by_key(|&kernel| {
            names[self.kernels[kernel].name] + objects[self.kernels[kernel].object]
        })
    }

    /// A kernel's own name, with what tells it from the other instances of its template.
    pub fn short_name(&self, kernel: usize) -> String {
        let name = &self.names[self.kernels[kernel].name];
        kernarg_render::plain::fit_middle(name.split().1, 32) + &self.instances.arguments(name, 34)
    }

    pub fn subject(&self, kernel: usize) -> Subject {
        let entry = self.kernels[kernel];
        let info = &self.objects[entry.object].info;
        let object = (self.objects.len() > 1).then(|| format!("code object {}", entry.object));
        let origin: Vec<_> =
            [object, info.member.clone(), info.bundle_id.clone()].into_iter().flatten().collect();
        let examined = self.examined.get(&kernel).cloned().flatten();
        let layout = examined.as_ref().map(|kernel| kernel.layout.clone().into());
        Subject {
            name: self.names[entry.name].clone(),
            layout: layout.unwrap_or_else(|| self.layouts[entry.layout].clone()),
            target: info.target.clone(),
            rest: examined.unwrap_or_else(|| self.attributes[entry.rest].clone()),
            linked: self.linked.clone(),
            origin: safe(&origin.join(" · ")).into(),
        }
    }

    /// Until the worker has checked a kernel, this counts what its layout alone shows.
    pub fn badge(&self, kernel: usize) -> Badge {
        self.badges
            .get(kernel)
            .copied()
            .unwrap_or_else(|| Badge::of(&self.subject(kernel).kernel()))
    }

    /// What is wrong with each code object that gave no kernels, or not all.
    pub fn problems(&self) -> impl Iterator<Item = (bool, String)> {
        self.objects.iter().enumerate().filter_map(|(index, Object { info, problem })| {
            let problem = problem.as_ref()?;
            let target =
                info.target.as_ref().map(|target| format!(" ({target})")).unwrap_or_default();
            let member =
                info.member.as_ref().map(|member| format!(" in {member}")).unwrap_or_default();
            Some((
                problem.is_damage(),
                safe(&format!("Code object {index}{target}{member}: {problem}.")).into(),
            ))
        })
    }
}
