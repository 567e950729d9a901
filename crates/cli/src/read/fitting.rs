//! Every selected kernel, each from the code object that fits a GPU best.

use std::collections::{BTreeSet, HashMap, HashSet};

use kernarg_core::target::{self, Fitness};

use super::one::no_kernel;
use super::{Detail, Located, each_object};
use crate::failure::Failure;
use crate::input::Input;
use crate::selection::Selection;

/// The targets of the selected kernels. It refuses an input that has no code for them.
pub fn targets_with_code(
    input: &Input,
    selection: &Selection,
) -> Result<BTreeSet<String>, Failure> {
    let (mut targets, mut first) = (BTreeSet::new(), None);
    each_object(input, selection, Detail::Layout, |object| {
        if let Some(entry) = object.entries.first() {
            targets.insert(object.target().into());
            first.get_or_insert_with(|| Located::new(&object, entry));
        }
        Ok(())
    })?;
    first.ok_or_else(|| no_kernel(input))?.check_has_code(input)?;
    Ok(targets)
}

/// The kernels of each code object, in file order. The same name and layout count as one.
pub fn best_for_device(
    input: &Input,
    selection: &Selection,
    device: &str,
) -> Result<Vec<Vec<Located>>, Failure> {
    let (mut objects, mut best) = (Vec::new(), HashMap::<String, Fitness>::new());
    each_object(input, selection, Detail::Layout, |object| {
        let fitness = target::fitness(object.target(), device);
        if let Some(fitness) = fitness.filter(|_| object.place_in_unit.is_some()) {
            for entry in &object.entries {
                let so_far = best.entry(entry.kernel.name.clone()).or_insert(fitness);
                *so_far = fitness.max(*so_far);
            }
            let kernels = object.entries.iter().map(|entry| Located::new(&object, entry));
            objects.push((fitness, kernels.collect::<Vec<_>>()));
        }
        Ok(())
    })?;
    let mut seen = HashSet::new();
    for (fitness, kernels) in &mut objects {
        kernels.retain(|Located { kernel, .. }| {
            best[&kernel.name] == *fitness
                && seen.insert((kernel.name.clone(), kernel.layout.clone()))
        });
    }
    let kept: Vec<_> = objects
        .into_iter()
        .map(|(_, kernels)| kernels)
        .filter(|kernels| !kernels.is_empty())
        .collect();
    if kept.is_empty() { Err(no_kernel(input)) } else { Ok(kept) }
}
