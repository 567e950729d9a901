//! The two sides of a comparison: which kernels of which inputs are compared.

use alloc::collections::BTreeSet;
use alloc::{format, string::String, sync::Arc, vec, vec::Vec};

use super::pool::{Pool, Record, Target, Unpooled};
use super::reader::Reader;
use super::{
    Coverage, Engine, Error, ErrorKind, Examined, Files, Input, Kernels, Names, Object, Selection,
    Summary,
};
use crate::analysis::diff::{Changes, Item};
use crate::analysis::dispatch::is_runtimes_kernel;
use crate::formats::LayoutFile;
use crate::formats::link::{Link, Side};
use crate::model::{Cause, Foreign, target};

/// What is selected on one side only, to compare things of different names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PerSideArgs {
    /// Compare this target of the old input with one target of the new, whatever their names.
    pub old_target: Option<String>,
    /// Compare this target of the new input with one target of the old.
    pub new_target: Option<String>,
    /// Compare this one kernel of the new input with the one that is selected in the old.
    pub new_kernel: Option<String>,
}

impl PerSideArgs {
    fn has_target(&self) -> bool {
        self.old_target.is_some() || self.new_target.is_some()
    }

    fn selections(&self, both: &Selection) -> [Selection; 2] {
        let sides = [(&self.old_target, &None), (&self.new_target, &self.new_kernel)];
        sides.map(|(target, kernel)| Selection {
            kernel: kernel.clone().or(both.kernel.clone()),
            target: target.clone().or(both.target.clone()),
            ..both.clone()
        })
    }
}

/// Why one of two inputs cannot be compared.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{error}")]
pub struct SideError {
    /// 0 for the old input, 1 for the new.
    pub side: usize,
    /// What is wrong with it.
    pub error: Error,
}

fn on(side: usize) -> impl Fn(Error) -> SideError {
    move |error| SideError { side, error }
}

/// The kernels of two inputs, both read in full.
#[derive(Default)]
pub struct Compared {
    sides: [Vec<Record>; 2],
    /// Whether the user chose the one kernel of each side.
    is_chosen_pair: bool,
    /// Whether the user chose one target of each side.
    is_across_targets: bool,
    /// Of the old input and the new, where each was read. Neither has anything unread.
    pub coverage: [Option<Coverage>; 2],
}

impl Compared {
    /// With no `new`, `old` holds both sides: a comparison, or two targets or kernels.
    ///
    /// It refuses an input with anything unread, since lost kernels would look like changes.
    pub fn read<F: Files, E: Engine<F::File>>(
        old: &Input<F, E>,
        new: Option<&Input<F, E>>,
        selection: &Selection,
        per_side: &PerSideArgs,
    ) -> Result<Self, SideError> {
        let inputs = [old, new.unwrap_or(old)];
        let selections = per_side.selections(selection);
        for (side, input) in inputs.into_iter().enumerate() {
            let refusal = match (input.layout_file(), new) {
                (Some(LayoutFile::Link(link)), _) if let Some(second) = &link.second => match new {
                    None => return Ok(Self::of_pair([link.first.clone(), second.clone()])),
                    Some(_) => {
                        "this link holds a comparison. Give it alone, \
                         or take a side from it with `kernarg link LINK --object 1`"
                    }
                },
                (Some(LayoutFile::Patch(patch)), None) => {
                    return Self::of_patch(old, patch.sides[0].len(), selection);
                }
                (Some(LayoutFile::Patch(_)), _) => "this diff holds a comparison. Give it alone",
                _ => continue,
            };
            return Err(on(side)(Error::usage(refusal)));
        }
        if per_side.new_kernel.is_some() {
            let chosen =
                |side: usize| chosen_kernel(inputs[side], &selections[side]).map_err(on(side));
            let [(old, old_coverage), (new, new_coverage)] = [chosen(0)?, chosen(1)?];
            return Ok(Self {
                coverage: [Some(old_coverage), Some(new_coverage)],
                ..Self::of_pair([old, new])
            });
        }
        if new.is_none() && !per_side.has_target() {
            return Err(on(0)(why_alone_is_refused(old)));
        }
        let mut compared = Self::of_inputs(inputs, &selections, per_side.has_target())?;
        compared.narrow_to_link(inputs.map(|input| input.link().is_some()));
        compared.narrow_to_traces(inputs.map(|input| input.trace().is_some()))?;
        compared.keep_best_fits(inputs, &selections)?;
        Ok(compared)
    }

    fn of_pair(pair: [Side; 2]) -> Self {
        let mut pool = Pool::default();
        Self {
            sides: pair.map(|side| vec![pool.of_side(side)]),
            is_chosen_pair: true,
            ..Self::default()
        }
    }

    /// The first `before` code objects are the old side.
    fn of_patch<F: Files, E: Engine<F::File>>(
        input: &Input<F, E>,
        before: usize,
        selection: &Selection,
    ) -> Result<Self, SideError> {
        let mut compared = Self::default();
        let take = |object, record| compared.sides[usize::from(object >= before)].push(record);
        compared.coverage[0] =
            Some(read_records(input, selection, &mut Pool::default(), take).map_err(on(0))?);
        compared.keep_best_fits([input; 2], &[selection.clone(), selection.clone()])?;
        Ok(compared)
    }

    fn of_inputs<F: Files, E: Engine<F::File>>(
        inputs: [&Input<F, E>; 2],
        selections: &[Selection; 2],
        is_across_targets: bool,
    ) -> Result<Self, SideError> {
        let mut compared = Self { is_across_targets, ..Self::default() };
        let mut pool = Pool::default();
        for (side, (input, selection)) in inputs.into_iter().zip(selections).enumerate() {
            let records = &mut compared.sides[side];
            match read_records(input, selection, &mut pool, |_, record| records.push(record)) {
                Ok(coverage) => compared.coverage[side] = Some(coverage),
                // A target that only one side has is a change, not a mistake.
                Err(error) if !is_across_targets && lacks_target(&error, selection) => {}
                Err(error) => return Err(on(side)(error)),
            }
            if is_across_targets {
                keep_one_target(records, selection, ["old", "new"][side]).map_err(on(side))?;
            }
        }
        if let (true, [old, new]) = (is_across_targets, &mut compared.sides)
            && let Some(first) = new.first()
        {
            old.iter_mut().for_each(|record| record.paired_target = first.target.clone());
        }
        Ok(compared)
    }

    /// A kernel that a run did not launch is neither new nor gone.
    fn narrow_to_traces(&mut self, is_trace: [bool; 2]) -> Result<(), SideError> {
        for side in (0..2).filter(|&side| is_trace[side]) {
            // No binary of the user's has the runtime's own kernels.
            self.sides[side].retain(|record| !is_runtimes_kernel(&record.function().1));
            let launched: BTreeSet<_> = self.sides[side].iter().map(Record::function).collect();
            let other = &mut self.sides[1 - side];
            other.retain(|record| launched.contains(&record.function()));
            if other.is_empty() && is_trace[1 - side] || launched.is_empty() {
                return Err(SideError {
                    side,
                    error: Error::usage("it has no launch of a kernel that the other side has"),
                });
            }
        }
        Ok(())
    }

    /// A link says nothing of other kernels and targets, so those of a file are neither new nor
    /// gone. A link that names no target stands for each of the file's.
    fn narrow_to_link(&mut self, is_link: [bool; 2]) {
        let [old, new] = &mut self.sides;
        let (link, file) = match is_link {
            [true, false] => (old, new),
            [false, true] => (new, old),
            _ => return,
        };
        file.iter_mut().for_each(|record| record.fit = None);
        if let [only] = &link[..]
            && only.paired_target.is_none()
            && !file.is_empty()
        {
            let targets: BTreeSet<_> = file.iter().map(|record| &record.paired_target).collect();
            let copy = |target: &Target| {
                let mut copy = only.clone();
                copy.paired_target = target.clone();
                copy
            };
            *link = targets.into_iter().map(copy).collect();
        }
    }

    /// A name picks by the best fit on either side, and fails only if neither has one.
    fn keep_best_fits<F: Files, E: Engine<F::File>>(
        &mut self,
        inputs: [&Input<F, E>; 2],
        selections: &[Selection; 2],
    ) -> Result<(), SideError> {
        let best = self.sides.iter().flatten().filter_map(|record| record.fit).max();
        if best.is_none() {
            // Reading again gives the usual refusal.
            for (side, (input, selection)) in inputs.into_iter().zip(selections).enumerate() {
                input
                    .each_digested(selection, |all: Kernels<Summary>, _| all.map(drop), |_| Ok(()))
                    .map_err(on(side))?;
            }
        }
        for record in self.sides.iter_mut().flatten().filter(|record| record.fit != best) {
            record.fit = None;
        }
        Ok(())
    }

    /// The kernels of the selected code objects, old and new, in file order.
    pub fn items(&self) -> [Vec<Item<'_>>; 2] {
        self.sides.each_ref().map(|side| side.iter().map(Record::item).collect())
    }

    /// The verdict. Its indices count in [`items`](Self::items).
    pub fn changes(&self) -> Changes {
        let [old, new] = self.items();
        if self.is_chosen_pair {
            return Changes::of_chosen_pair(&old[0], &new[0]);
        }
        let selected: [Vec<bool>; 2] =
            self.sides.each_ref().map(|side| side.iter().map(|one| one.fit.is_some()).collect());
        let target = |side: &Vec<Record>| {
            side.first().and_then(Record::target_name).unwrap_or(target::UNKNOWN).into()
        };
        let chosen_targets = self.is_across_targets.then(|| self.sides.each_ref().map(target));
        Changes { chosen_targets, ..Changes::of_selected(&old, &new, [&selected[0], &selected[1]]) }
    }

    /// A link to the kernels at these places among the old and the new items.
    pub fn link_to(&self, places: [Option<usize>; 2]) -> Option<Link> {
        Link::of_change([0, 1].map(|side| Some(self.sides[side][places[side]?].side())))
    }
}

fn chosen_kernel<F: Files, E: Engine<F::File>>(
    input: &Input<F, E>,
    selection: &Selection,
) -> Result<(Side, Coverage), Error> {
    let (only, coverage) = input.one::<Examined>(selection)?;
    Ok((input.as_side(only.kernel.into(), only.info.target), complete(coverage)?))
}

/// Every kernel of the selected code objects, with its object's index: one that is selected by
/// name may have another symbol here.
fn read_records<F: Files, E: Engine<F::File>>(
    input: &Input<F, E>,
    selection: &Selection,
    pool: &mut Pool,
    mut take: impl FnMut(usize, Record),
) -> Result<Coverage, Error> {
    let objects = Selection { kernel: None, ..selection.clone() };
    let pooled = pool.known.clone();
    let digest = |kernels, names: &dyn Names| Unpooled::all(kernels, (names, &pooled), selection);
    // The pool has most of the new side's names already, so only their parameters are needed.
    let known_names = selection.kernel.is_none().then_some(&pooled);
    let reader = Reader { known_names, ..input.reader(&objects, &digest) };
    complete(input.read(reader, |object: Object<_>| {
        let target = object.info.target.map(Arc::new);
        for record in pool.records(&object.kernels) {
            take(object.index, record.on(target.clone()));
        }
        Ok::<_, Error>(())
    })?)
}

fn complete(coverage: Coverage) -> Result<Coverage, Error> {
    let count = coverage.unread().count();
    let plural = if count == 1 { "" } else { "s" };
    let is_broken = |cause: &Cause| {
        !matches!(cause, Cause::Open(_) | Cause::NotOpened(_) | Cause::Syntax { .. })
    };
    let message = if count == 0 {
        return Ok(coverage);
    } else if coverage.unread().all(|it| is_broken(&it.problem.cause)) {
        format!(
            "damage in {count} code object{plural} would make lost kernels look like changes. Build or copy it again"
        )
    } else {
        format!(
            "{count} part{plural} of it could not be read, so changes could be missed or made up"
        )
    };
    Err(Error::new(ErrorKind::Incomplete, message).after(coverage.problems))
}

/// Whether the input is sound, and has no code object for the selected target.
fn lacks_target(error: &Error, selection: &Selection) -> bool {
    matches!(error.kind, ErrorKind::NoObject)
        && selection.object.is_none()
        && !error.problems.iter().any(|it| it.problem.is_damage())
}

fn keep_one_target(
    records: &mut Vec<Record>,
    selection: &Selection,
    side: &str,
) -> Result<(), Error> {
    let is_exact = |record: &Record| record.target_name() == selection.target.as_deref();
    if selection.target.is_some() && records.iter().any(is_exact) {
        records.retain(is_exact);
    }
    let targets: BTreeSet<_> = records.iter().map(Record::target_name).collect();
    if targets.len() > 1 {
        let names = targets.into_iter().map(|own| own.unwrap_or(target::UNKNOWN).into());
        return Err(Error::usage(format!(
            "one target is needed. Give --{side}-target one of these:"
        ))
        .offering(names));
    }
    Ok(())
}

/// A diff holds both sides, but one that is too large was not read as a diff.
fn why_alone_is_refused<F: Files, E: Engine<F::File>>(input: &Input<F, E>) -> Error {
    let is_large_diff = |error: &Error| {
        error.problems.iter().any(|it| it.problem.cause == Cause::NotOpened(Foreign::LargeDiff))
    };
    let first = input.size().and_then(|_| input.objects::<Summary>(&Selection::default()).next());
    first.and_then(Result::err).filter(is_large_diff).unwrap_or_else(|| {
        Error::usage(
            "there is nothing to compare it with. \
             Name a second input, or two targets with --old-target and --new-target",
        )
    })
}
