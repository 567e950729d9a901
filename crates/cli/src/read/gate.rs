//! Holds code objects back until it is known that they are the answer.

use std::collections::BTreeSet;
use std::io;

use kernarg_core::Tally;

use super::unit::Item;
use super::{Object, suggest};
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::places::Location;
use crate::selection::{Fit, Selection};

pub struct Gate<'a, E> {
    input: &'a Input,
    selection: &'a Selection,
    take: &'a mut dyn FnMut(Object<E>) -> io::Result<()>,
    /// Of selected code objects only.
    tally: Tally,
    held: Vec<Object<E>>,
    best: Option<Fit>,
    objects: usize,
    skipped: usize,
    /// Of the code objects that `--target` turned down.
    other_targets: BTreeSet<String>,
    target_found: bool,
    kernels: usize,
}

impl<'a, E> Gate<'a, E> {
    pub fn new(
        input: &'a Input,
        selection: &'a Selection,
        take: &'a mut dyn FnMut(Object<E>) -> io::Result<()>,
    ) -> Self {
        Self {
            input,
            selection,
            take,
            tally: Tally::default(),
            held: Vec::new(),
            best: selection.kernel.is_none().then_some(Fit::Exact),
            objects: 0,
            skipped: 0,
            other_targets: BTreeSet::new(),
            target_found: false,
            kernels: 0,
        }
    }

    pub fn push(&mut self, item: Item<E>) -> io::Result<()> {
        match item {
            Item::Foreign(foreign) => self.tally.foreign(foreign),
            Item::Skipped(object) => {
                self.objects += 1;
                self.skipped += 1;
                if self.selection.object.is_none_or(|wanted| wanted == object.index) {
                    self.other_targets.insert(object.target().into());
                }
            }
            Item::Selected(object) => {
                self.objects += 1;
                self.target_found |= self.selection.takes_target(object.info.target.as_deref());
                self.tally.object(object.has_kernels, object.problem.as_ref());
                self.hold(object);
            }
        }
        if self.tally.is_readable() && self.best == Some(Fit::Exact) {
            self.release()?;
        }
        Ok(())
    }

    /// Keeps only the kernels that fit best so far.
    fn hold(&mut self, object: Object<E>) {
        let best = object.fits.iter().copied().max().max(self.best);
        let narrow = |mut object: Object<E>| {
            object.keep_only(best);
            let is_kept = self.selection.kernel.is_none() || !object.entries.is_empty();
            (is_kept || object.is_damaged()).then_some(object)
        };
        if best > self.best {
            self.held = self.held.drain(..).filter_map(narrow).collect();
        }
        self.held.extend(narrow(object));
        self.best = best;
    }

    fn release(&mut self) -> io::Result<()> {
        for object in std::mem::take(&mut self.held) {
            if self.input.warns_of_problems {
                object.warn(self.input);
            }
            self.kernels += object.entries.len();
            (self.take)(object)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        let size = match self.input.location {
            Location::Folder(_) => u64::MAX,
            _ => self.input.source.size(),
        };
        let verdict = self.tally.verdict(size);
        if let Some(refusal) = self.missing_object() {
            self.held.iter().for_each(|object| object.warn(self.input));
            return Err(refusal);
        }
        if verdict.is_ok() && self.best.is_none() {
            return Err(suggest::no_kernel(self.input, self.selection));
        }
        let notes = verdict.map_err(|cause| self.unreadable(&cause))?;
        self.release().map_err(Failure::Output)?;
        let no_kernels = (self.kernels == 0).then(|| "found AMDGPU code, but no kernels".into());
        for note in notes.into_iter().chain(no_kernels) {
            output::note(&format!("{}: {note}", self.input.name), &[]);
        }
        Ok(())
    }

    /// `cause` is the first damage, if there is any, so this names its member.
    fn unreadable(&self, cause: &str) -> Failure {
        let damaged = self.held.iter().find(|object| object.is_damaged());
        match damaged.and_then(|object| object.info.member.as_ref()) {
            Some(member) => self.input.failure(format!("{member}: {cause}")),
            None => self.input.failure(cause),
        }
    }

    /// Why `--object` or `--target` chose nothing from an input that has code objects.
    fn missing_object(&self) -> Option<Failure> {
        if self.target_found || self.skipped == 0 {
            return None;
        }
        let targets = || self.other_targets.iter().cloned();
        Some(match (self.selection.object, &self.selection.target) {
            // Saved JSON keeps the numbers of its file, and may hold only some of them.
            (Some(index), _) if self.input.described.is_some() && self.other_targets.is_empty() => {
                self.input.failure(format!("there is no code object {index}. `list` numbers them"))
            }
            (Some(index), _) if index >= self.objects && self.other_targets.is_empty() => {
                self.input.failure(format!(
                    "there is no code object {index}. They count from 0, and the last is {}",
                    self.objects - 1
                ))
            }
            (Some(index), Some(wanted)) => self
                .input
                .failure(format!("code object {index} is for {}, not {wanted}", targets().next()?)),
            (None, Some(wanted)) => {
                let cause = format!("no code object is for {wanted}. The targets here are:");
                self.input.failure(cause).with_details(targets())
            }
            (_, None) => return None,
        })
    }
}
