//! The one kernel that a command needs.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use kernarg_core::link::Side;
use kernarg_core::{CodeObject, Found, Kernel, KernelKind, ObjectInfo, Problem};

use super::zstd::Libzstd;
use super::{Detail, Entry, Object, each_object};
use crate::commands::list;
use crate::failure::Failure;
use crate::input::Input;
use crate::places::Bookmark;
use crate::selection::Selection;

const MOST_LISTED: usize = 20;

/// A kernel, and the way back to its code object.
pub struct Located {
    pub kernel: Kernel,
    pub info: ObjectInfo,
    place_in_unit: Option<(Arc<Bookmark>, usize)>,
}

/// Matches with the same name, target and layout count as one. If several remain, it lists them.
pub fn one_kernel(input: &Input, selection: &Selection) -> Result<Side, Failure> {
    let mut matches = Matches::default();
    each_object(input, selection, Detail::Drawn, |object| {
        object.entries.iter().for_each(|entry| matches.add(&object, entry));
        Ok(())
    })?;
    matches.only(input).map(|only| input.side(only.kernel, only.info.target))
}

/// [`one_kernel`] for each target that has a match. Constructors and destructors need `-k`.
pub fn one_per_target(
    input: &Input,
    selection: &Selection,
) -> Result<BTreeMap<String, Result<Located, Failure>>, Failure> {
    let mut targets = BTreeMap::<String, Matches>::new();
    let is_wanted =
        |entry: &&Entry| selection.kernel.is_some() || entry.kernel.kind == KernelKind::Normal;
    each_object(input, selection, Detail::Layout, |object| {
        for entry in object.entries.iter().filter(is_wanted) {
            targets.entry(object.target().into()).or_default().add(&object, entry);
        }
        Ok(())
    })?;
    if targets.is_empty() {
        return Err(no_kernel(input));
    }
    Ok(targets.into_iter().map(|(target, matches)| (target, matches.only(input))).collect())
}

#[derive(Default)]
struct Matches {
    /// Hashes, since a library has hundreds of megabytes of names.
    seen: HashSet<u64>,
    hasher: RandomState,
    first: Option<Located>,
    lines: Vec<String>,
}

impl Matches {
    fn add(&mut self, object: &Object, entry: &Entry) {
        let (kernel, info) = (&entry.kernel, &object.info);
        let hash = self.hasher.hash_one((&kernel.name, &info.target, &kernel.layout));
        if self.seen.insert(hash) && self.lines.len() < MOST_LISTED {
            self.first.get_or_insert_with(|| Located::new(object, entry));
            self.lines.push(list::line(object, entry).trim_end().to_owned());
        }
    }

    fn only(self, input: &Input) -> Result<Located, Failure> {
        let count = self.seen.len();
        if count <= 1 {
            return self.first.ok_or_else(|| no_kernel(input));
        }
        let more = (count > MOST_LISTED).then(|| format!("and {} more", count - MOST_LISTED));
        let cause = format!(
            "{count} kernels match, and one is needed. \
             Pick it with -k NAME, --target GFX or --object N (the first column):"
        );
        Err(input.failure(cause).with_details(self.lines.into_iter().chain(more)))
    }
}

pub(super) fn no_kernel(input: &Input) -> Failure {
    input.failure("there is no kernel here. Open a file that has one")
}

impl Located {
    pub(super) fn new(object: &Object, entry: &Entry) -> Self {
        let (kernel, info) = (entry.kernel.clone(), object.info.clone());
        Self { kernel, info, place_in_unit: object.place_in_unit.clone() }
    }

    pub fn check_has_code(&self, input: &Input) -> Result<(), Failure> {
        let cause = match (&self.place_in_unit, &input.described) {
            (Some(_), _) => return Ok(()),
            (None, Some(_)) => "only the layout is here, not the code. Open the binary",
            (None, None) => {
                "this is assembly. Build it with `clang -target amdgcn-amd-amdhsa -mcpu=GFX`, \
                 and run the result"
            }
        };
        Err(input.failure(cause))
    }

    /// The code object as a loader takes it.
    pub fn image(&self, input: &Input) -> Result<Vec<u8>, Failure> {
        self.with_object(input, |object| Some(object.image()?.map(Vec::from)))
    }

    /// Opens the code object again. `read` gives `None` if it is not what it was.
    pub fn with_object<T>(
        &self,
        input: &Input,
        read: impl FnOnce(&CodeObject) -> Option<Result<T, Problem>>,
    ) -> Result<T, Failure> {
        let changed = || input.failure("it changed while it was being read. Try again");
        let (bookmark, place) = self.place_in_unit.as_ref().ok_or_else(changed)?;
        let work = bookmark.reopen(input).map_err(|cause| input.failure(cause))?;
        let opened = work.unit.open(&*work.source, &mut Libzstd::default());
        let contents = opened.contents(&*work.source);
        let mut objects = contents.filter_map(|found| match found {
            Found::Object(object) => Some(object),
            Found::Foreign(_) => None,
        });
        let object = objects.nth(*place).ok_or_else(changed)?;
        read(&object).ok_or_else(changed)?.map_err(|problem| input.failure(problem))
    }
}
