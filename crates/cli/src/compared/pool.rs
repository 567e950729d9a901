//! Kernels that share their names and layouts: a library repeats both for every target.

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
    wavefront_size: Option<u32>,
    demands: Demands,
}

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
        let layout = pool.layouts.get(&kernel.layout).cloned().unwrap_or_else(|| {
            let layout = Arc::new(kernel.layout);
            pool.layouts.insert(layout.clone());
            layout
        });
        let (target, paired_target, wavefront_size) = (None, None, kernel.wavefront_size);
        Record {
            target,
            paired_target,
            fit,
            name,
            demangled,
            layout,
            wavefront_size,
            demands: kernel.demands,
        }
    }

    pub fn of_side(&self, side: Side) -> Record {
        let demangled = Demangled::new(&side.kernel.name);
        self.record(side.kernel, &demangled, Some(Fit::Exact)).on(side.target.map(Arc::from))
    }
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
        kernel.wavefront_size = self.wavefront_size;
        kernel.demands = self.demands;
        Side::new(kernel, self.target.as_deref().map(String::from))
    }
}
