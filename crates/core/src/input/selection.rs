//! Which code objects and kernels a read is about.

use alloc::string::{String, ToString};
use core::ops::Deref;

use crate::model::{Kernel, target};
use crate::types::names::Demangled;

/// The default selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Kernels with this exact name if there are any, else those whose mangled or demangled name
    /// contains it.
    pub kernel: Option<String>,
    /// Whether `kernel` must be the metadata's own name or symbol.
    pub is_exact: bool,
    /// Code objects for this GPU. `gfx90a` also matches `gfx90a:xnack-`.
    pub target: Option<String>,
    /// The code object at this place in the input, from 0.
    pub object: Option<usize>,
}

/// How well a kernel fits a selected name. Only the best fits in an input are selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Its mangled or demangled name contains it.
    Substring,
    /// Overloads share a demangled name, and an `extern "C"` kernel may have it too.
    Demangled,
    /// It is the metadata's own name or symbol.
    Exact,
}

impl Selection {
    /// The kernels that `name` fits best.
    pub fn kernel(name: &str) -> Self {
        Self { kernel: Some(name.into()), ..Self::default() }
    }

    /// Whether it takes code for `own`. `None` goes by the name `unknown`.
    pub fn takes_target(&self, own: Option<&str>) -> bool {
        self.target
            .as_deref()
            .is_none_or(|wanted| target::matches(wanted, own.unwrap_or(target::UNKNOWN)))
    }

    /// The selected name, if it can only be found in a mangled one.
    pub fn verbatim_name(&self) -> Option<&str> {
        self.kernel.as_deref().filter(|wanted| self.is_exact || wanted.starts_with("_Z"))
    }

    /// `None` if the selected name rules the kernel out.
    pub fn fit(&self, kernel: &Kernel, demangled: &Demangled) -> Option<Fit> {
        self.fit_on_demand(kernel, || demangled)
    }

    /// Calls `demangle` only if the answer rests on it.
    pub(super) fn fit_on_demand<D: Deref<Target = Demangled>>(
        &self,
        kernel: &Kernel,
        demangle: impl FnOnce() -> D,
    ) -> Option<Fit> {
        let Some(wanted) = self.kernel.as_deref() else { return Some(Fit::Exact) };
        if kernel.name == wanted || kernel.symbol.as_deref() == Some(wanted) {
            return Some(Fit::Exact);
        }
        if self.verbatim_name().is_some() {
            return (!self.is_exact && kernel.name.contains(wanted)).then_some(Fit::Substring);
        }
        let demangled = demangle();
        let signature = demangled.to_string();
        // Profilers and `c++filt` print a template's return type.
        let names = [demangled.name.as_str(), &signature];
        if names.contains(&wanted.strip_prefix("void ").unwrap_or(wanted)) {
            return Some(Fit::Demangled);
        }
        (kernel.name.contains(wanted) || signature.contains(wanted)).then_some(Fit::Substring)
    }
}
