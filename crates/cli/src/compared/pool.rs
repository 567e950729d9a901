//! Kernels that share their names and layouts: a library repeats both for every target.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use kernarg_core::diff::Item;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;
use kernarg_core::{Demands, Kernel, Layout};

use crate::selection::Fit;

#[derive(Default)]
pub struct Pool(Mutex<Known>);

#[derive(Default)]
struct Known {
    names: HashMap<Arc<str>, Arc<Demangled>>,
    kernels: HashMap<Identity, Arc<Parts>>,
    layouts: HashSet<Arc<Layout>>,
    launches: HashSet<Arc<Launch>>,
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
    launch: Arc<Launch>,
}

/// The addresses of a pooled name, layout and launch, which are equal if their contents are.
type Identity = [usize; 3];

/// The wavefront size, and the rest that a link carries beside the layout.
type Launch = (Option<u32>, Demands);

impl Pool {
    /// It has no target yet.
    pub fn record(&self, kernel: Kernel, demangled: &Demangled, fit: Option<Fit>) -> Record {
        let mut pool = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = pool.names.get_key_value(kernel.name.as_str());
        let (name, demangled) = known.map(|(a, b)| (a.clone(), b.clone())).unwrap_or_else(|| {
            // Pairing does not look at parameters, which are most of a name's bytes.
            let demangled = Arc::new(Demangled { name: demangled.name.clone(), params: None });
            let name = Arc::<str>::from(kernel.name);
            pool.names.insert(name.clone(), demangled.clone());
            (name, demangled)
        });
        let layout = shared(&mut pool.layouts, kernel.layout);
        let launch = shared(&mut pool.launches, (kernel.wavefront_size, kernel.demands));
        let identity =
            [name.as_ptr().addr(), Arc::as_ptr(&layout).addr(), Arc::as_ptr(&launch).addr()];
        let parts = || Arc::new(Parts { name, demangled, layout, launch });
        let parts = pool.kernels.entry(identity).or_insert_with(parts).clone();
        Record { target: None, paired_target: None, fit, parts }
    }

    pub fn of_side(&self, side: Side) -> Record {
        let demangled = Demangled::new(&side.kernel.name);
        self.record(side.kernel, &demangled, Some(Fit::Exact)).on(side.target.map(Arc::new))
    }
}

fn shared<T: Hash + Eq>(known: &mut HashSet<Arc<T>>, value: T) -> Arc<T> {
    known.get(&value).cloned().unwrap_or_else(|| {
        let value = Arc::new(value);
        known.insert(value.clone());
        value
    })
}

impl Record {
    pub fn on(self, target: Target) -> Self {
        Self { paired_target: target.clone(), target, ..self }
    }

    pub fn target_name(&self) -> Option<&str> {
        self.target.as_deref().map(String::as_str)
    }

    pub fn item(&self) -> Item<'_> {
        let Parts { name, demangled, layout, .. } = &*self.parts;
        Item::new(self.paired_target.as_deref().map(String::as_str), name, demangled, layout)
    }

    pub fn side(&self) -> Side {
        let Parts { name, layout, launch, .. } = &*self.parts;
        let mut kernel = Kernel::new(name.to_string(), Layout::clone(layout));
        (kernel.wavefront_size, kernel.demands) = **launch;
        Side::new(kernel, self.target.as_deref().cloned())
    }
}
