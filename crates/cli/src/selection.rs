//! Which code objects and kernels a command is about.

use std::ops::Deref;

use kernarg_core::names::Demangled;
use kernarg_core::{Kernel, target};

#[derive(Clone, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct Selection {
    /// Kernels with this exact name if there are any, else those whose mangled or demangled name
    /// contains it
    #[arg(short, long, value_name = "NAME", value_parser = trimmed)]
    pub kernel: Option<String>,

    /// Code objects for this GPU. gfx90a also matches gfx90a:xnack-
    #[arg(long, value_name = "GFX", value_parser = target_id)]
    pub target: Option<String>,

    /// The code object at this place in the file, from 0, as `list` numbers them
    #[arg(long, value_name = "N")]
    pub object: Option<usize>,
}

/// How well a kernel fits `--kernel`. Only the best fits in an input are selected.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Substring,
    /// Overloads share a demangled name, and an `extern "C"` kernel may have it too.
    Demangled,
    Exact,
}

impl Selection {
    pub fn takes_target(&self, own: Option<&str>) -> bool {
        let wanted = self.target.as_deref();
        wanted.is_none_or(|wanted| own.is_some_and(|own| target::matches(wanted, own)))
    }

    /// `--kernel`, if it is mangled. Such a name is in no demangled one.
    pub fn mangled(&self) -> Option<&str> {
        self.kernel.as_deref().filter(|wanted| wanted.starts_with("_Z"))
    }

    pub fn fit(&self, kernel: &Kernel, demangled: &Demangled) -> Option<Fit> {
        self.fit_on_demand(kernel, || demangled)
    }

    /// Calls `demangle` only if the answer rests on it.
    pub fn fit_on_demand<D: Deref<Target = Demangled>>(
        &self,
        kernel: &Kernel,
        demangle: impl FnOnce() -> D,
    ) -> Option<Fit> {
        let Some(wanted) = self.kernel.as_deref() else { return Some(Fit::Exact) };
        if kernel.name == wanted || kernel.symbol.as_deref() == Some(wanted) {
            return Some(Fit::Exact);
        }
        if self.mangled().is_some() {
            return kernel.name.contains(wanted).then_some(Fit::Substring);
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

pub fn trimmed(text: &str) -> Result<String, &'static str> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(String::from).ok_or("it is empty")
}

/// Takes a whole triple or bundle id too, as `rocminfo` and the bundler print them.
pub fn target_id(text: &str) -> Result<String, &'static str> {
    trimmed(&text[text.find("gfx").unwrap_or(0)..])
}
