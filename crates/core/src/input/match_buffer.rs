//! Holds code objects back until it is known that they are the answer.

use alloc::collections::{BTreeSet, VecDeque};
use alloc::{format, string::String, vec::Vec};

use super::reader::Item;
use super::{Coverage, Error, ErrorKind, Fit, Input, Object, ObjectProblem, Selection};
use crate::model::{Cause, limits};

pub(super) struct MatchBuffer<T> {
    selection: Selection,
    is_layout_file: bool,
    is_empty_file: bool,
    /// Of the code objects that were handed over.
    pub coverage: Coverage,
    held: VecDeque<Object<T>>,
    best: Option<Fit>,
    /// Whether any selected code object could be read so far.
    is_readable: bool,
    is_finished: bool,
    objects: usize,
    skipped: usize,
    /// Of the code objects that the selected target turned down.
    other_targets: BTreeSet<String>,
    target_found: bool,
}

impl<T> MatchBuffer<T> {
    pub fn new<F, E>(input: &Input<F, E>, selection: &Selection) -> Self {
        Self {
            selection: selection.clone(),
            is_layout_file: input.layout_file.is_some(),
            is_empty_file: input.size == Some(0),
            coverage: Coverage::default(),
            held: VecDeque::new(),
            best: selection.kernel.is_none().then_some(Fit::Exact),
            is_readable: false,
            is_finished: false,
            objects: 0,
            skipped: 0,
            other_targets: BTreeSet::new(),
            target_found: false,
        }
    }

    pub fn objects(&self) -> usize {
        self.objects
    }

    pub fn push(&mut self, item: Item<T>) -> Result<(), Error> {
        if let Item::Selected(object) | Item::Skipped(object) = &item {
            self.objects += 1;
            // The file may be sound, and what was in this part would shift all later numbers.
            if let Some(problem) =
                object.problem.as_ref().filter(|it| it.cause == Cause::OutOfMemory)
            {
                return Err(Error::of_problem(problem.clone()));
            }
        }
        match item {
            Item::Foreign(foreign) => self.coverage.pass_over(foreign),
            Item::Skipped(object) => {
                self.skipped += 1;
                if self.selection.object.is_none_or(|wanted| wanted == object.index) {
                    self.other_targets.insert(object.info.target_name().into());
                }
            }
            Item::Selected(object) => {
                self.target_found |= self.selection.takes_target(object.info.target.as_deref());
                match object.problem.as_ref().map(|problem| &problem.cause) {
                    Some(Cause::Foreign(foreign)) => self.coverage.pass_over(foreign.clone()),
                    _ => self.is_readable |= object.has_kernels || !object.is_damaged(),
                }
                self.hold(object);
            }
        }
        Ok(())
    }

    /// Keeps only the kernels that fit best so far.
    fn hold(&mut self, object: Object<T>) {
        let best = object.fits.iter().copied().max().max(self.best);
        let narrow = |mut object: Object<T>| {
            object.keep_only(best);
            let is_kept = self.selection.kernel.is_none() || !object.kernels.is_empty();
            (is_kept || object.is_damaged()).then_some(object)
        };
        if best > self.best {
            self.held = self.held.drain(..).filter_map(narrow).collect();
        }
        self.held.extend(narrow(object));
        self.best = best;
    }

    /// The next code object that nothing later can displace.
    pub fn pop(&mut self) -> Option<Object<T>> {
        let is_sure = self.is_finished || self.is_readable && self.best == Some(Fit::Exact);
        let object = self.held.pop_front_if(|_| is_sure)?;
        self.coverage.add(&object);
        Some(object)
    }

    /// Nothing more will be pushed.
    pub fn finish(&mut self) -> Result<(), Error> {
        let problems = || self.held.iter().filter_map(ObjectProblem::of).collect::<Vec<_>>();
        if let Some(refusal) = self.missing_object() {
            return Err(refusal.after(problems()));
        }
        if !self.is_readable {
            return Err(
                Error::new(ErrorKind::NothingToRead, self.why_unreadable()).after(problems())
            );
        }
        if let (None, Some(name)) = (self.best, &self.selection.kernel) {
            let kind = ErrorKind::NoMatch(self.selection.clone().into());
            return Err(Error::new(kind, format!("no kernel matches \"{name}\"")).after(problems()));
        }
        self.is_finished = true;
        Ok(())
    }

    fn why_unreadable(&self) -> String {
        let mut damaged =
            self.held.iter().filter(|it| it.is_damaged()).filter_map(ObjectProblem::of);
        match (damaged.next(), self.coverage.passed_over.first()) {
            _ if self.is_empty_file => {
                "the file is empty. Check the build or download that wrote it".into()
            }
            (Some(first), _) => {
                let member = first.info.member.map(|member| member + ": ").unwrap_or_default();
                // Other damage must not hide why the search ended early.
                let end = damaged.find(|it| it.problem.cause == limits::SEARCH.exceeded());
                let end = end.map(|end| format!(". The search ended {}", end.problem));
                format!("{member}{}{}", first.problem, end.unwrap_or_default())
            }
            (None, Some(foreign)) => format!("no AMDGPU code object to read: {foreign}"),
            (None, None) => {
                "no AMDGPU code found. Open a code object, an offload bundle, a library or program \
                 built for an AMD GPU, assembly with its .amdgpu_metadata block, \
                 or the output of llvm-readelf --notes"
                    .into()
            }
        }
    }

    /// Why the selected number or target chose nothing from an input that has code objects.
    fn missing_object(&self) -> Option<Error> {
        if self.target_found || self.skipped == 0 {
            return None;
        }
        let refusal = |message: String| Error::new(ErrorKind::NoObject, message);
        Some(match (self.selection.object, &self.selection.target, self.other_targets.first()) {
            // Saved JSON keeps the numbers of its file, and may hold only some of them.
            (Some(index), _, None) if self.is_layout_file => {
                refusal(format!("there is no code object {index}. `list` numbers them"))
            }
            (Some(index), _, None) if index >= self.objects => refusal(format!(
                "there is no code object {index}. They count from 0, and the last is {}",
                self.objects - 1
            )),
            (Some(index), Some(wanted), own) => {
                refusal(format!("code object {index} is for {}, not {wanted}", own?))
            }
            (None, Some(wanted), _) => {
                refusal(format!("no code object is for {wanted}. The targets here are:"))
                    .offering(self.other_targets.iter().cloned())
            }
            (_, None, _) => return None,
        })
    }
}
