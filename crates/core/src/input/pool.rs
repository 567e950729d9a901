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
    pub params_by_name: KnownNames,
    params: HashSet<Params>,
    kernels: HashMap<Identity, Arc<Parts>>,
    layouts: HashSet<Arc<Layout>>,
    launches: HashSet<Arc<Terms>>,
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
    launch: Terms,
    fit: Option<Fit>,
}

impl Unpooled {
    pub fn all(
        mut kernels: Kernels<Typed>,
        (names, pooled): (&dyn Names, &KnownNames),
        selection: &Selection,
    ) -> Vec<Self> {
        let mut demangled = kernels.demangled(names).into_iter();
        let shared = |layout: &Layout| Arc::new(layout.clone());
        kernels.map_by_layout(shared, |kernel, layout| {
            let demangled = demangled.next().expect("each kernel has a name");
            let known = pooled.get_key_value(kernel.name.as_str());
            Self {
                name: known.map_or_else(|| kernel.name.as_str().into(), |(name, _)| name.clone()),
                layout: layout.clone(),
                launch: Terms::of(kernel),
                fit: selection.fit(kernel, &demangled),
                demangled,
            }
        })
    }
}

impl Pool {
    /// For the kernels of one code object, which have no target yet.
    pub fn records(&mut self, kernels: &[Unpooled]) -> Vec<Record> {
        let mut layouts = HashMap::new();
        let record = |Unpooled { name, demangled, layout, launch, fit }: &Unpooled| {
            let layout: &Arc<Layout> = layouts
                .entry(Arc::as_ptr(layout))
                .or_insert_with(|| self.layouts.get_or_insert(layout.clone()).clone());
            let launch = self.launches.get_or_insert_with(launch, |it| Arc::new(it.clone()));
            let known = self.names.get_key_value(name);
            let (name, demangled) =
                known.map(|(a, b)| (a.clone(), b.clone())).unwrap_or_else(|| {
                    let name = name.clone();
                    let alone = |_: &_| {
                        Params(Demangled::of_parts(String::new(), demangled.params.clone()).into())
                    };
                    let params = self.params.get_or_insert_with(&Params(demangled.clone()), alone);
                    self.params_by_name.insert(name.clone(), params.0.clone());
                    let demangled = Arc::new(Demangled::of_parts(demangled.name.clone(), None));
                    self.names.insert(name.clone(), demangled.clone());
                    (name, demangled)
                });
            let identity =
                [name.as_ptr().addr(), Arc::as_ptr(layout).addr(), Arc::as_ptr(launch).addr()];
            let parts = || {
                Arc::new(Parts { name, demangled, layout: layout.clone(), launch: launch.clone() })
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
