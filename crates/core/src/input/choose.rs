//! The one kernel that a caller needs, or the one for each GPU. Nothing is picked among several.

use alloc::collections::BTreeMap;
use alloc::{format, string::String, sync::Arc, vec::Vec};

use hashbrown::{HashMap, HashSet};

use super::detail::Holder;
use super::{
    Coverage, Detail, Engine, Error, ErrorKind, Files, Input, Launchable, Named, Object, ObjectId,
    Selection, Summary,
};
use crate::model::target::{self, Fitness};
use crate::model::{KernelKind, ObjectInfo};
use crate::types::names::Demangled;

const MOST_LISTED: usize = 20;

/// A kernel, and its code object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Match<K> {
    /// As much of it as was asked for.
    pub kernel: K,
    /// Its name as people read it.
    pub demangled: Arc<Demangled>,
    /// The code object's place in the input.
    pub object: usize,
    /// The code object's target and version, and where it lies.
    pub info: ObjectInfo,
    id: Option<ObjectId>,
}

impl<K: Detail> Match<K> {
    /// `kernel` is one of `object`'s.
    pub fn new<T>(object: &Object<T>, Named { kernel, demangled }: Named<K>) -> Self {
        Self {
            kernel,
            demangled,
            object: object.index,
            info: object.info.clone(),
            id: object.id.clone(),
        }
    }

    /// The way to its [image](super::Revisit::image), or why it has none.
    pub fn machine_code(&self) -> Result<&ObjectId, Error> {
        match &self.id {
            Some(id) if id.is_machine_code => Ok(id),
            Some(_) => Err(Error::usage(
                "this is assembly. Build it with `clang -target amdgcn-amd-amdhsa -mcpu=GFX`, \
                 and run the result",
            )),
            None => Err(Error::usage("only the layout is here, not the code. Open the binary")),
        }
    }

    fn into_summary(self) -> Match<Summary> {
        let Self { kernel, demangled, object, info, id } = self;
        Match { kernel: Summary::of_saved(kernel.into()), demangled, object, info, id }
    }
}

/// What could be launched on a GPU of each target.
pub type PerTarget = BTreeMap<String, Result<Match<Launchable>, Error>>;

/// Kernels to launch, grouped by their code objects.
pub type PerObject = Vec<Vec<Match<Launchable>>>;

/// Kernels with the same target and [identity](Detail::identity) count as one.
struct Matches<K> {
    /// Hashes, since a library has hundreds of megabytes of names.
    seen: HashSet<(u64, Option<String>)>,
    listed: Vec<Match<K>>,
}

impl<K> Default for Matches<K> {
    fn default() -> Self {
        Self { seen: HashSet::new(), listed: Vec::new() }
    }
}

impl<K: Detail> Matches<K> {
    fn add(&mut self, object: &Object<Named<K>>, named: &Named<K>) {
        let is_new = self.seen.insert((named.kernel.identity(), object.info.target.clone()));
        if is_new && self.listed.len() < MOST_LISTED {
            self.listed.push(Match::new(object, named.clone()));
        }
    }

    fn only(mut self) -> Result<Match<K>, Error> {
        if self.seen.len() > 1 {
            Err(self.into_refusal())
        } else {
            self.listed.pop().ok_or_else(Error::no_kernel)
        }
    }

    fn into_refusal(self) -> Error {
        Error::several(self.seen.len(), self.listed.into_iter().map(Match::into_summary).collect())
    }
}

impl Error {
    /// That `count` kernels match where one is needed. It lists the first of `kernels`.
    pub fn several(count: usize, mut kernels: Vec<Match<Summary>>) -> Self {
        kernels.truncate(MOST_LISTED);
        let message = format!(
            "{count} kernels match, and one is needed. \
             Pick it with -k NAME, --target GFX or --object N (the first column):"
        );
        Self::new(ErrorKind::Several { count, listed: kernels }, message)
    }
}

enum Stop {
    Failed(Error),
    TooManyNames,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<F: Files, E: Engine<F::File>> Input<F, E> {
    /// The one selected kernel. If there are several, the error lists them.
    pub fn one<K: Detail>(&self, selection: &Selection) -> Result<(Match<K>, Coverage), Error> {
        let mut matches = Matches::<K>::default();
        let mut names = HashSet::new();
        let read = self.each_object(selection, |object| {
            for named in &object.kernels {
                matches.add(&object, named);
                if names.insert(named.kernel.name.clone()) && names.len() > MOST_LISTED {
                    return Err(Stop::TooManyNames);
                }
            }
            Ok(())
        });
        match read {
            Ok(coverage) => match matches.only() {
                Ok(only) => Ok((only, coverage)),
                Err(error) => Err(error.after(coverage.problems)),
            },
            Err(Stop::Failed(error)) => Err(error),
            // They need only be counted, which is much quicker.
            Err(Stop::TooManyNames) => {
                let mut matches = Matches::<Summary>::default();
                let coverage = self.each_object(selection, |object| {
                    object.kernels.iter().for_each(|named| matches.add(&object, named));
                    Ok::<_, Error>(())
                })?;
                Err(matches.into_refusal().after(coverage.problems))
            }
        }
    }

    /// [`one`](Self::one) for each target that has a match. A constructor or destructor is taken
    /// only by name.
    pub fn one_per_target(&self, selection: &Selection) -> Result<(PerTarget, Coverage), Error> {
        let mut targets = BTreeMap::<String, Matches<Launchable>>::new();
        let coverage = self.each_to_launch(selection, |object: Object<Named<Launchable>>| {
            for named in &object.kernels {
                if selection.kernel.is_some() || named.kernel.kind == KernelKind::Normal {
                    targets
                        .entry(object.info.target_name().into())
                        .or_default()
                        .add(&object, named);
                }
            }
        })?;
        if targets.is_empty() {
            return Err(Error::no_kernel().after(coverage.problems));
        }
        Ok((
            targets.into_iter().map(|(target, matches)| (target, matches.only())).collect(),
            coverage,
        ))
    }

    /// The targets of the selected kernels. It refuses an input that has no machine code for them.
    pub fn targets_with_code(
        &self,
        selection: &Selection,
    ) -> Result<(Vec<String>, Coverage), Error> {
        let mut targets = Vec::new();
        let mut refusal = Error::no_kernel();
        let coverage = self.each_to_launch(selection, |mut object: Object<Named<Summary>>| {
            match object.kernels.pop().map(|named| Match::new(&object, named).machine_code().err())
            {
                Some(Some(error)) => refusal = error,
                Some(None) => targets.push(object.info.target_name().into()),
                None => {}
            }
        })?;
        targets.sort();
        targets.dedup();
        if targets.is_empty() {
            Err(refusal.after(coverage.problems))
        } else {
            Ok((targets, coverage))
        }
    }

    /// Every selected kernel once, each from the machine code whose target fits `device` best.
    /// They are grouped by code object, in file order.
    pub fn for_best_target(
        &self,
        selection: &Selection,
        device: &str,
    ) -> Result<(PerObject, Coverage), Error> {
        let mut objects = Vec::new();
        let mut best = HashMap::<String, Fitness>::new();
        let coverage =
            self.each_to_launch(selection, |mut object: Object<Named<Launchable>>| {
                let is_code = object.id.as_ref().is_some_and(|id| id.is_machine_code);
                if let Some(fitness) =
                    target::fitness(object.info.target_name(), device).filter(|_| is_code)
                {
                    for named in &object.kernels {
                        let so_far = best.entry(named.kernel.name.clone()).or_insert(fitness);
                        *so_far = fitness.max(*so_far);
                    }
                    let kernels = core::mem::take(&mut object.kernels).into_iter();
                    objects.push((
                        fitness,
                        kernels.map(|named| Match::new(&object, named)).collect::<Vec<_>>(),
                    ));
                }
            })?;
        let mut seen = HashSet::new();
        for (fitness, kernels) in &mut objects {
            kernels.retain(|it| {
                best[&it.kernel.name] == *fitness && seen.insert(it.kernel.identity())
            });
        }
        let kept: Vec<_> =
            objects.into_iter().map(|(_, kernels)| kernels).filter(|it| !it.is_empty()).collect();
        if kept.is_empty() {
            Err(Error::no_kernel().after(coverage.problems))
        } else {
            Ok((kept, coverage))
        }
    }
}
