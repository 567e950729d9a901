//! The one kernel that a command needs.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use kernarg_core::link::Side;

use super::{Detail, each_object};
use crate::commands::list;
use crate::failure::Failure;
use crate::input::Input;
use crate::selection::Selection;

const MOST_LISTED: usize = 20;

/// Matches with the same name, target and layout count as one. If several remain, it lists them.
pub fn one_kernel(input: &Input, selection: &Selection) -> Result<Side, Failure> {
    // Hashes, since a library has hundreds of megabytes of names.
    let (mut seen, hasher) = (HashSet::new(), RandomState::new());
    let (mut first, mut lines) = (None, Vec::new());
    each_object(input, selection, Detail::Layout, |object| {
        for entry in &object.entries {
            let (kernel, target) = (&entry.kernel, &object.info.target);
            let is_new = seen.insert(hasher.hash_one((&kernel.name, target, &kernel.layout)));
            if is_new && lines.len() < MOST_LISTED {
                first.get_or_insert_with(|| Side::new(kernel.clone(), target.clone()));
                lines.push(list::line(&object, entry).trim_end().to_owned());
            }
        }
        Ok(())
    })?;
    match (first, seen.len()) {
        (Some(side), 1) => Ok(side),
        (None, _) => Err(input.failure("there is no kernel here. Open a file that has one")),
        (_, count) => {
            let more = (count > MOST_LISTED).then(|| format!("and {} more", count - MOST_LISTED));
            let cause = format!(
                "{count} kernels match, and one is needed. \
                 Pick it with -k NAME, --target GFX or --object N (the first column):"
            );
            Err(input.failure(cause).with_details(lines.into_iter().chain(more)))
        }
    }
}
