//! How much to read of each kernel. Each is a type, so a kernel is never filled in by halves.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::ops::Deref;

use foldhash::quality::FixedState;

use super::Names;
use super::kernels::Shared;
use crate::analysis::check;
use crate::binary::CodeObject;
use crate::binary::metadata::tree::{self, Excerpt};
use crate::model::arg_lists::Labelled;
use crate::model::{Descriptor, Kernel, Layout, Problem};
use crate::types::names::Params;
use crate::types::region::Region;

/// A kernel, read to some depth.
pub trait Detail: Deref<Target = Kernel> + Into<Kernel> + Clone + Send + Read {
    /// Equal for kernels that are the same at this depth, such as a library's copies of one.
    fn identity(&self) -> u64 {
        self.hashed_with(())
    }
}

/// The metadata as it is declared. No descriptor is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    kernel: Kernel,
}

/// The whole diagram, without the types: a summary with preload and OpenMP's environment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WithPreload {
    kernel: Kernel,
}

/// With all that the descriptor, the debug info and the mangled name say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typed {
    kernel: Kernel,
}

/// With all that findings rest on, which takes reading the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Examined {
    kernel: Kernel,
}

/// Examined, and told apart from its namesakes by its code and its launch limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launchable {
    kernel: Kernel,
    /// `None` if it cannot be found, or the input has only layouts.
    pub descriptor: Option<Descriptor>,
    code_digest: u64,
}

/// A summary with every key of the metadata.
#[derive(Clone, Debug)]
pub struct RawMetadata {
    kernel: Kernel,
    /// Its part of the metadata.
    pub excerpt: Excerpt,
    /// `None` if it cannot be found.
    pub descriptor: Option<Descriptor>,
}

/// The selected kernels of one code object, as its metadata lists them.
pub struct Picked<'a> {
    pub(super) code: &'a CodeObject<'a>,
    /// Without their arguments, which `shared` has.
    pub(super) kernels: Vec<Kernel>,
    pub(super) shared: &'a mut Shared,
    /// Of each, among all the entries of the metadata.
    pub(super) places: Vec<usize>,
    pub(super) names: &'a dyn Names,
}

impl Picked<'_> {
    fn add_types(&mut self) -> Vec<Option<Descriptor>> {
        let descriptors = self.code.load_descriptors(&mut self.kernels);
        self.code.load_debug_info(&mut self.kernels, &mut self.shared.args);
        self.add_openmp();
        let mut labelled = Labelled::default();
        let Shared { args, demangled } = &mut *self.shared;
        let mut untyped = Vec::new();
        for (place, Kernel { name, layout, .. }) in self.kernels.iter_mut().enumerate() {
            let lacks_types = args.lend(place, layout, Layout::lacks_types);
            untyped.extend(lacks_types.then_some(place));
            demangled.push(lacks_types.then(|| self.names.demangle_unless_taken(name)).flatten());
        }
        for place in untyped {
            let Kernel { name, layout, .. } = &mut self.kernels[place];
            let name = demangled[place].get_or_insert_with(|| self.names.demangle(name));
            let key = (&mut labelled, Params(name.clone()));
            args.label((place, layout), key, |layout| name.label(layout));
        }
        descriptors
    }

    fn add_openmp(&mut self) {
        if self.kernels.iter().any(|kernel| Region::parse(&kernel.name).is_some()) {
            self.shared.args.unshared(&mut self.kernels, |kernels| self.code.load_openmp(kernels));
        }
    }

    fn finish<K: Read>(self) -> Result<Vec<K>, Problem> {
        Ok(self.kernels.into_iter().map(K::of_saved).collect())
    }
}

/// How a [`Detail`] is made. It cannot be named outside the crate, so there are no others.
pub trait Read: Holder {
    /// Whether it is what only a binary has, as it stands.
    const IS_RAW: bool = false;

    fn read(picked: Picked) -> Result<Vec<Self>, Problem>;
}

pub trait Holder: Sized {
    /// With nothing more than `kernel` has already.
    fn of_saved(kernel: Kernel) -> Self;
    fn kernel_mut(&mut self) -> &mut Kernel;
    fn hashed_with(&self, more: impl Hash) -> u64;
}

macro_rules! holders {
    ($($detail:ident { $($field:ident),* })*) => {$(
        impl Holder for $detail {
            fn of_saved(kernel: Kernel) -> Self {
                Self { kernel, $($field: Default::default()),* }
            }

            fn kernel_mut(&mut self) -> &mut Kernel {
                &mut self.kernel
            }

            fn hashed_with(&self, more: impl Hash) -> u64 {
                FixedState::default().hash_one((&self.name, &self.layout, more))
            }
        }

        impl Deref for $detail {
            type Target = Kernel;

            fn deref(&self) -> &Kernel {
                &self.kernel
            }
        }

        impl From<$detail> for Kernel {
            fn from(detail: $detail) -> Self {
                detail.kernel
            }
        }
    )*};
}

holders! {
    Summary {}
    WithPreload {}
    Typed {}
    Examined {}
    Launchable { descriptor, code_digest }
    RawMetadata { excerpt, descriptor }
}

impl Detail for Summary {}

impl Read for Summary {
    fn read(picked: Picked) -> Result<Vec<Self>, Problem> {
        picked.finish()
    }
}

impl Detail for WithPreload {}

impl Read for WithPreload {
    fn read(mut picked: Picked) -> Result<Vec<Self>, Problem> {
        picked.code.load_preload(&mut picked.kernels);
        picked.add_openmp();
        picked.finish()
    }
}

impl Detail for Typed {}

impl Read for Typed {
    fn read(mut picked: Picked) -> Result<Vec<Self>, Problem> {
        picked.add_types();
        picked.finish()
    }
}

impl Detail for Examined {
    fn identity(&self) -> u64 {
        self.hashed_with(check::findings(self))
    }
}

impl Read for Examined {
    fn read(mut picked: Picked) -> Result<Vec<Self>, Problem> {
        let descriptors = picked.add_types();
        picked.code.follow_loads(&mut picked.kernels, &descriptors);
        picked.finish()
    }
}

impl Detail for Launchable {
    fn identity(&self) -> u64 {
        let openmp = self
            .openmp
            .map(|it| (it.mode.number(), it.min_threads, it.max_threads, it.reduction_data_size));
        self.hashed_with((self.code_digest, self.demands, self.wavefront_size, self.kind, openmp))
    }
}

impl Read for Launchable {
    fn read(mut picked: Picked) -> Result<Vec<Self>, Problem> {
        let descriptors = picked.add_types();
        picked.code.follow_loads(&mut picked.kernels, &descriptors);
        let digests = picked.code.digests(&picked.kernels, &picked.shared.args)?;
        let parts = picked.kernels.into_iter().zip(descriptors).zip(digests);
        Ok(parts
            .map(|((kernel, descriptor), code_digest)| Self { kernel, descriptor, code_digest })
            .collect())
    }
}

impl Detail for RawMetadata {}

impl Read for RawMetadata {
    const IS_RAW: bool = true;

    fn read(Picked { code, kernels, places, .. }: Picked) -> Result<Vec<Self>, Problem> {
        let descriptors = code.descriptors(&kernels);
        let parts =
            kernels.into_iter().zip(descriptors).zip(tree::excerpts(&code.metadata(), &places));
        Ok(parts
            .map(|((kernel, descriptor), excerpt)| Self { kernel, excerpt, descriptor })
            .collect())
    }
}
