//! Kernels that share their names and layouts: a library repeats both for every target.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use kernarg_core::diff::Item;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;
use kernarg_core::{Demands, Kernel, Layout};

use crate::selection::Fit;

#[derive(Default)]
pub struct Pool {
    names: HashMap<Rc<str>, Rc<Demangled>>,
    layouts: HashSet<Rc<Layout>>,
}

#[derive(Clone)]
pub struct Record {
    pub target: Option<Rc<str>>,
    /// The target that it pairs by, which the user may have declared to be the other side's.
    pub paired_target: Option<Rc<str>>,
    /// `None` if it is not selected, and there only to be paired with.
    pub fit: Option<Fit>,
    name: Rc<str>,
    demangled: Rc<Demangled>,
    layout: Rc<Layout>,
    wavefront_size: Option<u32>,
    demands: Demands,
}

impl Pool {
    pub fn record(
        &mut self,
        target: Option<Rc<str>>,
        kernel: Kernel,
        demangled: &Demangled,
        fit: Option<Fit>,
    ) -> Record {
        let known = self.names.get_key_value(kernel.name.as_str());
        let (name, demangled) = known.map(|(a, b)| (a.clone(), b.clone())).unwrap_or_else(|| {
            // Pairing does not look at parameters, which are most of a name's bytes.
            let demangled = Rc::new(Demangled { name: demangled.name.clone(), params: None });
            let name = Rc::<str>::from(kernel.name);
            self.names.insert(name.clone(), demangled.clone());
            (name, demangled)
        });
        let layout = self.layouts.get(&kernel.layout).cloned().unwrap_or_else(|| {
            let layout = Rc::new(kernel.layout);
            self.layouts.insert(layout.clone());
            layout
        });
        let (paired_target, wavefront_size) = (target.clone(), kernel.wavefront_size);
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

    pub fn of_side(&mut self, side: Side) -> Record {
        let demangled = Demangled::new(&side.kernel.name);
        self.record(side.target.map(Rc::from), side.kernel, &demangled, Some(Fit::Exact))
    }
}

impl Record {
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
