//! What to tell a user whose `--kernel` matched nothing.

use std::collections::{BTreeSet, HashMap};
use std::hash::BuildHasher;

use kernarg_core::Selection;
use kernarg_core::input::{Error, Named, Object, Summary};

use crate::failure::Failure;
use crate::input::Input;

const MOST_NAMES: usize = 5;
/// Edit distance is quadratic, and names reach kilobytes.
const COMPARED_LENGTH: usize = 100;

/// Reads the whole input again, so that a search that succeeds keeps no names. Warns of damage
/// that may have taken the kernel.
pub fn no_kernel(input: &Input, selection: &Selection) -> Failure {
    let wanted = selection.kernel.as_deref().unwrap_or_default();
    let mut elsewhere = BTreeSet::new();
    let mut likeness = HashMap::new();
    // Whether each name fits, by its hash. A library repeats its names for every target.
    let mut fits = HashMap::new();
    let hasher = foldhash::quality::RandomState::default();
    let read = input.each_object(&Selection::default(), |object: Object<Named<Summary>>| {
        for entry in &object.kernels {
            let first_sight = || {
                let (name, short) = compared_names(entry, selection);
                let score = |name: &String| similarity(wanted, name).max(similarity(wanted, short));
                likeness.entry(name).or_insert_with_key(score);
                selection.fit(&entry.kernel, &entry.demangled).is_some()
            };
            if *fits.entry(hasher.hash_one(&entry.kernel.name)).or_insert_with(first_sight) {
                elsewhere.insert(match selection.object {
                    Some(_) => (object.index, format!("code object {}", object.index)),
                    None => (0, object.info.target_name().into()),
                });
            }
        }
        Ok::<_, Error>(())
    });
    let coverage = match read {
        Ok(coverage) => coverage,
        Err(error) => return input.failure(error),
    };
    for damage in coverage.unread() {
        let target = damage.info.target.as_deref();
        if (target.is_none() || selection.takes_target(target))
            && selection.object.is_none_or(|wanted| wanted == damage.index)
        {
            input.warn_of(damage);
        }
    }

    if !elsewhere.is_empty() {
        let cause = format!("no kernel matches \"{wanted}\" in the code selected. One does in:");
        return input.failure(cause).with_details(elsewhere.into_iter().map(|(_, place)| place));
    }
    if likeness.is_empty() {
        return input.failure(format!("no kernel matches \"{wanted}\": there are no kernels"));
    }
    let mut names: Vec<_> = likeness.into_iter().collect();
    names.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    let nearest = names.into_iter().take(MOST_NAMES).map(|(name, _)| name);
    input.failure(format!("no kernel matches \"{wanted}\". The nearest are:")).with_details(nearest)
}

/// The name to suggest, and the part of it that people type.
fn compared_names<'a>(entry: &'a Named<Summary>, selection: &Selection) -> (String, &'a str) {
    if selection.verbatim_name().is_some() {
        return (entry.kernel.name.clone(), &entry.kernel.name);
    }
    let (scope, own, _) = entry.demangled.split();
    (format!("{scope}{own}"), own)
}

/// Edit distance finds a mistyped name; shared letter pairs find a mistyped part of one.
fn similarity(wanted: &str, name: &str) -> f64 {
    let [wanted, name] = [wanted, name]
        .map(|text| text.chars().take(COMPARED_LENGTH).collect::<String>().to_lowercase());
    let contains = f64::from(name.contains(&wanted));
    contains
        + strsim::normalized_levenshtein(&wanted, &name)
        + strsim::sorensen_dice(&wanted, &name)
}
