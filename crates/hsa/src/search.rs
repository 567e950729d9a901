//! Finds a kernel by name in any file that the core reads.

use kernarg_core::{Found, Problem, Ruzstd, Source, Units, target};

use crate::{Device, Error, Kernel};

/// A code object that lists the kernel.
struct Candidate {
    target: String,
    metadata: kernarg_core::Kernel,
    /// Read only if the device can run it.
    image: Option<Result<Vec<u8>, Problem>>,
}

impl Device {
    /// Loads the kernel `name` from the code object that [fits best](Self::choose) in `file`: a
    /// code object, a bundle, or a program or library that holds them. `name` is the metadata's
    /// own, mangled if the language mangles.
    pub fn load_kernel(&self, file: &dyn Source, name: &str) -> Result<Kernel, Error> {
        let chosen = self.choose(self.candidates(file, name)?, |found| &found.target)?;
        let image = chosen.image.ok_or(Error::BadImage("it is assembly text".into()))?;
        let image = image.map_err(|problem| Error::BadImage(problem.to_string()))?;
        self.load(&image)?.kernel(&chosen.metadata)
    }

    fn candidates(&self, file: &dyn Source, name: &str) -> Result<Vec<Candidate>, Error> {
        let (mut candidates, mut damage) = (Vec::<Candidate>::new(), None);
        let mut zstd = Ruzstd::default();
        for unit in Units::new(file) {
            for found in unit.open(file, &mut zstd).contents(file) {
                let Found::Object(object) = found else { continue };
                let listing = object.kernels();
                damage = damage.or(listing.problem);
                let metadata = listing.kernels.into_iter().find(|kernel| kernel.name == name);
                let Some((metadata, target)) = metadata.zip(object.info.target.clone()) else {
                    continue;
                };
                if candidates.iter().all(|earlier| earlier.target != target) {
                    let image = target::fitness(&target, &self.target).and_then(|_| object.image());
                    let image = image.map(|read| read.map(Vec::from));
                    candidates.push(Candidate { target, metadata, image });
                }
            }
        }
        if candidates.is_empty() {
            return Err(Error::NoKernel { name: name.into(), damage });
        }
        Ok(candidates)
    }
}
