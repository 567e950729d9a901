//! Kernels that share their names and layouts: a library repeats both for every target.

use alloc::{
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};

use hashbrown::{HashMap, HashSet};

use super::reader::KnownNames;
use super::{Fit, Kernels, Names, Selection, Typed};
use crate::analysis::diff::{Item, Terms};
use crate::formats::link::Side;
use crate::model::{Kernel, Layout};
use crate::types::names::{Demangled, Params};

#[derive(Default)]
pub struct Pool {
    /// Without their parameters, which are most of a name's bytes and which many names share.
    names: HashMap<Arc<str>, Arc<Demangled>>,
    pub known: Known,
    params: HashSet<Params>,
    kernels: HashMap<Identity, Arc<Parts>>,
    launches: HashSet<Arc<Terms>>,
}

/// What threads look up in a copy, while the pool takes in their kernels.
#[derive(Clone, Default)]
pub struct Known {
    pub params_by_name: KnownNames,
    layouts: HashSet<Arc<Layout>>,
}

/// Kept small, since a diff of two large libraries holds a million.
#[derive(Clone)]
pub struct Record {
    pub target: Target,
    /// The target that it pairs by, which the user may have declared to be the other side's.
    pub paired_target: Target,
    /// `None` if it is not selected, and there only to be paired with.
    pub fit: Option<Fit>,
    parts: Arc<Parts>,
}

/// Half the size of an `Arc<str>`.
pub type Target = Option<Arc<String>>;

struct Parts {
    name: Arc<str>,
    demangled: Arc<Demangled>,
    layout: Arc<Layout>,
    launch: Arc<Terms>,
}

/// The addresses of a pooled name, layout and launch, which are equal if their contents are.
type Identity = [usize; 3];

/// What a comparison needs of a kernel, on its way to the pool.
pub struct Unpooled {
    /// The pool's own, if that had it before this read.
    name: Arc<str>,
    demangled: Arc<Demangled>,
    /// Shared with its twins in the same code object.
    layout: Arc<Layout>,
    /// Whether that is the pool's own.
    is_layout_pooled: bool,
    launch: Terms,
    fit: Option<Fit>,
}

impl Unpooled {
    pub fn all(
        mut kernels: Kernels<Typed>,
        (names, known): (&dyn Names, &Known),
        selection: &Selection,
    ) -> Vec<Self> {
        let demangled = kernels.demangled(names);

        let (kernels, layouts) = kernels.with_distinct_layouts();
        let shared = |layout| match known.layouts.get(&layout) {
            Some(pooled) => (pooled.clone(), true),
            None => (Arc::new(layout), false),
        };
        let layouts: Vec<_> = layouts.into_iter().map(shared).collect();
        let unpooled = |((kernel, number), demangled): ((Kernel, usize), Arc<_>)| {
            let name = known.params_by_name.get_key_value(kernel.name.as_str());
            let (layout, is_layout_pooled) = layouts[number].clone();
            Self {
                name: name.map_or_else(|| kernel.name.as_str().into(), |(name, _)| name.clone()),
                layout,
                is_layout_pooled,
                launch: Terms::of(&kernel),
                fit: selection.fit(&kernel, &demangled),
                demangled,
            }
        };
        kernels.into_iter().zip(demangled).map(unpooled).collect()
    }
}

impl Pool {
    /// For the kernels of one code object, which have no target yet.
    pub fn records(&mut self, kernels: &[Unpooled]) -> Vec<Record> {
        let mut layouts = HashMap::new();
        let record =
            |Unpooled { name, demangled, layout, is_layout_pooled, launch, fit }: &Unpooled| {
                let pooled = || self.known.layouts.get_or_insert(layout.clone()).clone();
                let layout: &Arc<Layout> = match is_layout_pooled {
                    true => layout,
                    false => layouts.entry(Arc::as_ptr(layout)).or_insert_with(pooled),
                };
                let launch = self.launches.get_or_insert_with(launch, |it| Arc::new(it.clone()));
                let known = self.names.get_key_value(name);
                let (name, demangled) =
                    known.map(|(a, b)| (a.clone(), b.clone())).unwrap_or_else(|| {
                        let name = name.clone();
                        let alone = |_: &_| {
                            Params(
                                Demangled::of_parts(String::new(), demangled.params.clone()).into(),
                            )
                        };
                        let params =
                            self.params.get_or_insert_with(&Params(demangled.clone()), alone);
                        self.known.params_by_name.insert(name.clone(), params.0.clone());
                        let demangled = Arc::new(Demangled::of_parts(demangled.name.clone(), None));
                        self.names.insert(name.clone(), demangled.clone());
                        (name, demangled)
                    });
                let identity =
                    [name.as_ptr().addr(), Arc::as_ptr(layout).addr(), Arc::as_ptr(launch).addr()];
                let parts = || {
                    Arc::new(Parts {
                        name,
                        demangled,
                        layout: layout.clone(),
                        launch: launch.clone(),
                    })
                };
                let parts = self.kernels.entry(identity).or_insert_with(parts).clone();
                Record { target: None, paired_target: None, fit: *fit, parts }
            };
        kernels.iter().map(record).collect()
    }

    pub fn of_side(&mut self, side: Side) -> Record {
        let only = Unpooled {
            name: side.kernel.name.as_str().into(),
            demangled: Demangled::new(&side.kernel.name).into(),
            launch: Terms::of(&side.kernel),
            layout: side.kernel.layout.into(),
            is_layout_pooled: false,
            fit: Some(Fit::Exact),
        };
        self.records(&[only]).remove(0).on(side.target.map(Arc::new))
    }
}

impl Record {
    /// Its target and its name without parameters, which a changed signature leaves alone.
    pub fn function(&self) -> (Target, String) {
        (self.paired_target.clone(), self.parts.demangled.name.clone())
    }

    pub fn on(self, target: Target) -> Self {
        Self { paired_target: target.clone(), target, ..self }
    }

    pub fn target_name(&self) -> Option<&str> {
        self.target.as_deref().map(String::as_str)
    }

    pub fn item(&self) -> Item<'_> {
        let Parts { name, demangled, layout, launch } = &*self.parts;
        Item::new(
            self.paired_target.as_deref().map(String::as_str),
            name,
            demangled,
            layout,
            launch,
        )
    }

    pub fn side(&self) -> Side {
        let Parts { name, layout, launch, .. } = &*self.parts;
        let mut kernel = Kernel::new(name.to_string(), Layout::clone(layout));
        launch.give_to(&mut kernel);
        Side::new(kernel, self.target.as_deref().cloned())
    }
}
