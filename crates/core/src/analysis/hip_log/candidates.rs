//! Which kernels a logged launch could be of.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::Launch;
use crate::model::{Kernel, Layout};

/// The kernels that the log cannot tell apart.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidates<T> {
    /// The first kernel of each layout. If there are several, only the user can say which it is.
    pub kernels: Vec<T>,
    /// How many different names they stand for.
    pub names: usize,
}

impl Launch {
    /// Of the kernels that it [is of](Self::is_of) by name, each given with its mangled name and
    /// layout, those that take its arguments. If none does, the first, to say how it differs.
    pub fn candidates<'a, T>(
        &self,
        named: impl IntoIterator<Item = (T, &'a str, &'a Layout)>,
    ) -> Candidates<T> {
        let mut takes_arguments = HashMap::new();
        let mut layouts = HashSet::new();
        let mut names = HashSet::new();
        let mut kernels = Vec::new();
        let mut unfit = None;
        for (kernel, name, layout) in named {
            let mut is_new = false;
            let fits = *takes_arguments.entry(layout).or_insert_with(|| {
                // A log names no GPU, and preload does not change what a byte means.
                is_new = layouts.insert(Layout { preload: None, ..layout.clone() });
                self.capture(&Kernel::new(name.into(), layout.clone())).is_ok()
            });
            if fits {
                names.insert(name);
                kernels.extend(is_new.then_some(kernel));
            } else {
                unfit.get_or_insert(kernel);
            }
        }
        kernels.extend(unfit.filter(|_| names.is_empty()));
        Candidates { kernels, names: names.len() }
    }
}
