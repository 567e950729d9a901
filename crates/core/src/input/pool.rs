//! Kernels that share their names and layouts: a library repeats both for every target.

use alloc::{
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};

use hashbrown::{HashMap, HashSet};

use super::{Fit, Kernels, Names, Selection, Typed};
use crate::analysis::diff::{Item, Terms};
use crate::formats::link::Side;
use crate::model::{Kernel, Layout};
use crate::types::names::{Demangled, Params};

#[derive(Default)]
pub struct Pool {
    pub known: Known,
    params: HashSet<Params>,
    kernels: HashMap<Identity, Arc<Parts>>,
    launches: HashSet<Arc<Terms>>,
}

/// What threads look up in a copy, while the pool takes in their kernels.
#[derive(Clone, Default)]
pub struct Known {
    names: HashMap<Arc<str>, Arc<Name>>,
    layouts: HashSet<Arc<Layout>>,
}

impl Known {
    /// A stand-in for the demangled name, with only its parameters.
    pub fn params_of(&self, mangled: &str) -> Option<Arc<Demangled>> {
        self.names.get(mangled).map(|name| name.params.0.clone())
    }
}

/// Its parameters stand apart, since they are most of a name's bytes and many names share them.
struct Name {
    mangled: Arc<str>,
    without_params: Demangled,
    params: Params,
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
    name: Arc<Name>,
    layout: Arc<Layout>,
    launch: Arc<Terms>,
}

/// The addresses of a pooled name, layout and launch, which are equal if their contents are.
type Identity = [usize; 3];

/// What a comparison needs of a kernel, on its way to the pool.
pub struct Unpooled {
    name: Part<Name, (String, Arc<Demangled>)>,
    /// A new one is shared with its twins in the same code object.
    layout: Part<Layout, Arc<Layout>>,
    launch: Terms,
    fit: Option<Fit>,
}

/// The pool's own, if that had it before this read.
#[derive(Clone)]
enum Part<T, New> {
    Pooled(Arc<T>),
    New(New),
}

impl Unpooled {
    pub fn all(
        mut kernels: Kernels<Typed>,
        (names, known): (&dyn Names, &Known),
        selection: &Selection,
    ) -> Vec<Self> {
        let demangled = kernels.demangled(names);
        let kernels = kernels.beside_shared_layouts(|layout| match known.layouts.get(&layout) {
            Some(pooled) => Part::Pooled(pooled.clone()),
            None => Part::New(Arc::new(layout)),
        });
        let unpooled = |((kernel, layout), demangled): ((Kernel, _), Arc<_>)| Self {
            launch: Terms::of(&kernel),
            fit: selection.fit(&kernel, &demangled),
            layout,
            name: match known.names.get(kernel.name.as_str()) {
                Some(pooled) => Part::Pooled(pooled.clone()),
                None => Part::New((kernel.name, demangled)),
            },
        };
        kernels.into_iter().zip(demangled).map(unpooled).collect()
    }
}

impl Pool {
    /// For the kernels of one code object, which have no target yet.
    pub fn records(&mut self, kernels: &[Unpooled]) -> Vec<Record> {
        let mut twins = HashMap::new();
        let record = |Unpooled { name, layout, launch, fit }: &Unpooled| {
            let name = match name {
                Part::Pooled(name) => name,
                Part::New((mangled, demangled)) => &self.name(mangled, demangled),
            };
            let layout = match layout {
                Part::Pooled(layout) => layout,
                Part::New(layout) => twins
                    .entry(Arc::as_ptr(layout))
                    .or_insert_with(|| self.known.layouts.get_or_insert(layout.clone()).clone()),
            };
            let parts = self.parts(name, layout, launch);
            Record { target: None, paired_target: None, fit: *fit, parts }
        };
        kernels.iter().map(record).collect()
    }

    pub fn of_side(&mut self, Side { kernel, target, .. }: Side) -> Record {
        let demangled = Demangled::new(&kernel.name).into();
        let only = Unpooled {
            launch: Terms::of(&kernel),
            name: Part::New((kernel.name, demangled)),
            layout: Part::New(kernel.layout.into()),
            fit: Some(Fit::Exact),
        };
        self.records(&[only]).remove(0).on(target.map(Arc::new))
    }

    fn name(&mut self, mangled: &str, demangled: &Arc<Demangled>) -> Arc<Name> {
        if let Some(pooled) = self.known.names.get(mangled) {
            return pooled.clone();
        }
        let alone =
            |_: &_| Params(Demangled::of_parts(String::new(), demangled.params.clone()).into());
        let name = Arc::new(Name {
            mangled: mangled.into(),
            without_params: Demangled::of_parts(demangled.name.clone(), None),
            params: self.params.get_or_insert_with(&Params(demangled.clone()), alone).clone(),
        });
        self.known.names.insert(name.mangled.clone(), name.clone());
        name
    }

    fn parts(&mut self, name: &Arc<Name>, layout: &Arc<Layout>, launch: &Terms) -> Arc<Parts> {
        let launch = self.launches.get_or_insert_with(launch, |it| Arc::new(it.clone()));
        let identity =
            [Arc::as_ptr(name).addr(), Arc::as_ptr(layout).addr(), Arc::as_ptr(launch).addr()];
        let parts = || Parts { name: name.clone(), layout: layout.clone(), launch: launch.clone() };
        self.kernels.entry(identity).or_insert_with(|| parts().into()).clone()
    }
}

impl Record {
    /// Its target and its name without parameters, which a changed signature leaves alone.
    pub fn function(&self) -> (Target, String) {
        (self.paired_target.clone(), self.parts.name.without_params.name.clone())
    }

    pub fn on(self, target: Target) -> Self {
        Self { paired_target: target.clone(), target, ..self }
    }

    pub fn target_name(&self) -> Option<&str> {
        self.target.as_deref().map(String::as_str)
    }

    pub fn item(&self) -> Item<'_> {
        let Parts { name, layout, launch } = &*self.parts;
        let target = self.paired_target.as_deref().map(String::as_str);
        Item::new(target, &name.mangled, &name.without_params, layout, launch)
    }

    pub fn side(&self) -> Side {
        let Parts { name, layout, launch } = &*self.parts;
        let mut kernel = Kernel::new(name.mangled.to_string(), Layout::clone(layout));
        launch.give_to(&mut kernel);
        Side::new(kernel, self.target.as_deref().cloned())
    }
}
