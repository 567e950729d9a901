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
    layouts: HashSet<Arc<Layout>>,
    launches: HashSet<Arc<Launch>>,
}

#[derive(Clone)]
pub struct Record {
    pub target: Option<Arc<str>>,
    /// The target that it pairs by, which the user may have declared to be the other side's.
    pub paired_target: Option<Arc<str>>,
    /// `None` if it is not selected, and there only to be paired with.
    pub fit: Option<Fit>,
    name: Arc<str>,
    demangled: Arc<Demangled>,
    layout: Arc<Layout>,
    launch: Arc<Launch>,
}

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
        Record { target: None, paired_target: None, fit, name, demangled, layout, launch }
    }

    pub fn of_side(&self, side: Side) -> Record {
        let demangled = Demangled::new(&side.kernel.name);
        self.record(side.kernel, &demangled, Some(Fit::Exact)).on(side.target.map(Arc::from))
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
    pub fn on(self, target: Option<Arc<str>>) -> Self {
        Self { paired_target: target.clone(), target, ..self }
    }

    pub fn item(&self) -> Item<'_> {
        Item::new(self.paired_target.as_deref(), &self.name, &self.demangled, &self.layout)
    }

    pub fn side(&self) -> Side {
        let mut kernel = Kernel::new(self.name.to_string(), Layout::clone(&self.layout));
        (kernel.wavefront_size, kernel.demands) = *self.launch;
        Side::new(kernel, self.target.as_deref().map(String::from))
    }
}
