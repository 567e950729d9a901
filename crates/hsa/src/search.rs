//! Finds a kernel by name in any file that the core reads.

use kernarg_core::input::{self, ErrorKind};
use kernarg_core::{Input, Selection, Source, target};

use crate::{Device, Error, Kernel};

impl Device {
    /// Loads the kernel `name` from the code object that [fits best](Self::choose) in `file`: a
    /// code object, a bundle, or a program or library that holds them. `name` is the metadata's
    /// own, mangled if the language mangles.
    ///
    /// If kernels of that name and target differ in their code, layout or launch limits, it
    /// fails with [`Error::SeveralKernels`].
    pub fn load_kernel(&self, file: &dyn Source, name: &str) -> Result<Kernel, Error> {
        let refuse = |error| refusal(error, name);
        let input = Input::open(file).map_err(refuse)?;
        let selection = Selection { is_exact: true, ..Selection::kernel(name) };
        let (targets, coverage) = input.one_per_target(&selection).map_err(refuse)?;
        let best = targets.keys().filter_map(|own| target::fitness(own, &self.target)).max();
        if let Some(damage) = coverage.damage_for(&self.target, best) {
            return Err(Error::BadImage(damage.to_string()));
        }
        let (_, found) = self.choose(targets, |(target, _)| target)?;
        let found = found.map_err(refuse)?;
        let image =
            found.machine_code().and_then(|id| input.revisit().image(id)).map_err(refuse)?;
        self.load(&image)?.kernel(&found.kernel)
    }
}

fn refusal(error: input::Error, name: &str) -> Error {
    let name = name.into();
    match error.kind {
        ErrorKind::Several { listed, .. } => Error::SeveralKernels {
            name,
            objects: listed.iter().map(|it| it.info.describe(it.object)).collect(),
        },
        ErrorKind::NoMatch(_) | ErrorKind::NoKernel | ErrorKind::NothingToRead => {
            let damage = error.problems.into_iter().map(|it| it.problem).find(|it| it.is_damage());
            Error::NoKernel { name, damage }
        }
        _ => Error::BadImage(error.to_string()),
    }
}
