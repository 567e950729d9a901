//! The two sides of `kernarg diff`: which kernels of which inputs are compared.

mod pool;

use std::collections::BTreeSet;
use std::sync::Arc;

use kernarg_core::diff::Item;
use kernarg_core::link::Side;
use kernarg_render::diff::{Entry, Report};
use kernarg_render::plain::count;

use crate::failure::Failure;
use crate::input::Input;
use crate::read::{self, Detail, Picked};
use crate::selection::{self, Selection};
use pool::{Pool, Record, Target};

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing unlike sides")]
pub struct Unlike {
    /// Compare this target of OLD with one target of NEW, whatever their names
    #[arg(long, value_name = "GFX", value_parser = selection::target_id)]
    old_target: Option<String>,

    /// Compare this target of NEW with one target of OLD
    #[arg(long, value_name = "GFX", value_parser = selection::target_id)]
    new_target: Option<String>,

    /// Compare this one kernel of NEW with the one that -k picks in OLD
    #[arg(long, value_name = "NAME", value_parser = selection::trimmed)]
    new_kernel: Option<String>,
}

impl Unlike {
    fn has_target(&self) -> bool {
        self.old_target.is_some() || self.new_target.is_some()
    }

    fn selections(&self, both: &Selection) -> [Selection; 2] {
        let sides = [(&self.old_target, &None), (&self.new_target, &self.new_kernel)];
        sides.map(|(target, kernel)| Selection {
            kernel: kernel.clone().or(both.kernel.clone()),
            target: target.clone().or(both.target.clone()),
            object: both.object,
        })
    }
}

pub struct Compared {
    sides: [Vec<Record>; 2],
    /// Whether the user chose the one kernel of each side.
    is_chosen_pair: bool,
}

impl Compared {
    pub fn read(
        old: &Input,
        new: Option<&Input>,
        selection: &Selection,
        unlike: &Unlike,
    ) -> Result<Self, Failure> {
        let (inputs, selections) = ([old, new.unwrap_or(old)], unlike.selections(selection));
        if let Some((input, pair)) = inputs.into_iter().find_map(comparison_link) {
            let cause = "this link holds a comparison. Give it alone, \
                         or take a side from it with `kernarg link LINK --object 1`";
            return if new.is_none() { Ok(Self::of_pair(pair)) } else { Err(input.failure(cause)) };
        }
        if let Some(input) = inputs.into_iter().find(|input| input.patch().is_some()) {
            let cause = "this diff holds a comparison. Give it alone";
            return if new.is_none() {
                Self::of_patch(old, selection)
            } else {
                Err(input.failure(cause))
            };
        }
        if unlike.new_kernel.is_some() {
            let [old, new] = [0, 1].map(|side| chosen_kernel(inputs[side], &selections[side]));
            return Ok(Self::of_pair([old?, new?]));
        }
        if new.is_none() && !unlike.has_target() {
            return Err(old.failure(
                "there is nothing to compare it with. \
                 Name a second input, or two targets with --old-target and --new-target",
            ));
        }
        let mut compared = Self::of_inputs(inputs, &selections, unlike.has_target())?;
        compared.narrow_to_link(inputs);
        compared.keep_best_fits(inputs, &selections)?;
        Ok(compared)
    }

    fn of_pair(pair: [Side; 2]) -> Self {
        let pool = Pool::default();
        Self { sides: pair.map(|side| vec![pool.of_side(side)]), is_chosen_pair: true }
    }

    fn of_patch(input: &Input, selection: &Selection) -> Result<Self, Failure> {
        let before = input.patch().map_or(&[][..], |patch| &patch.sides[0]);
        let taken = before.iter().filter(|object| {
            selection.takes_target(object.info.target.as_deref())
                && selection.object.is_none_or(|wanted| wanted == object.index)
        });
        let mut old = records(input, selection, &Pool::default())?;
        let new = old.split_off(taken.map(|object| object.kernels.len()).sum());
        let mut compared = Self { sides: [old, new], is_chosen_pair: false };
        compared.keep_best_fits([input; 2], &[selection.clone(), selection.clone()])?;
        Ok(compared)
    }

    fn of_inputs(
        inputs: [&Input; 2],
        selections: &[Selection; 2],
        is_across_targets: bool,
    ) -> Result<Self, Failure> {
        let (pool, mut sides) = (Pool::default(), [Vec::new(), Vec::new()]);
        for (side, (input, selection)) in inputs.into_iter().zip(selections).enumerate() {
            sides[side] = match records(input, selection, &pool) {
                // A target that only one side has is a change, not a mistake.
                Err(_) if !is_across_targets && lacks_target(input, selection) => Vec::new(),
                records => records?,
            };
            if is_across_targets {
                keep_one_target(&mut sides[side], input, selection, ["old", "new"][side])?;
            }
        }
        read::release_decoders();
        if let (true, Some(first)) = (is_across_targets, sides[1].first().cloned()) {
            sides[0].iter_mut().for_each(|record| record.paired_target = first.target.clone());
        }
        Ok(Self { sides, is_chosen_pair: false })
    }

    /// A link says nothing of other kernels and targets, so those of a file are neither new nor
    /// gone. A link that names no target stands for each of the file's.
    fn narrow_to_link(&mut self, inputs: [&Input; 2]) {
        let [old, new] = &mut self.sides;
        let (link, file) = match inputs.map(|input| input.link().is_some()) {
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

    /// `-k` picks by the best fit on either side, and fails only if neither has one.
    fn keep_best_fits(
        &mut self,
        inputs: [&Input; 2],
        selections: &[Selection; 2],
    ) -> Result<(), Failure> {
        let best = self.sides.iter().flatten().filter_map(|record| record.fit).max();
        if best.is_none() {
            // Reading again gives the usual refusal, with the nearest names or the targets.
            for (input, selection) in inputs.into_iter().zip(selections) {
                read::each_object(input, selection, Detail::Listing, |_| Ok(()))?;
            }
        }
        for record in self.sides.iter_mut().flatten().filter(|record| record.fit != best) {
            record.fit = None;
        }
        Ok(())
    }

    pub fn items(&self) -> [Vec<Item<'_>>; 2] {
        self.sides.each_ref().map(|side| side.iter().map(Record::item).collect())
    }

    pub fn report(&self) -> Report {
        let [old, new] = self.items();
        if self.is_chosen_pair {
            return Report::of_layouts(&old[0], &new[0]);
        }
        let selected: [Vec<bool>; 2] =
            self.sides.each_ref().map(|side| side.iter().map(|one| one.fit.is_some()).collect());
        Report::of_selected(&old, &new, [&selected[0], &selected[1]])
    }

    /// The entry's example on each side that has it.
    pub fn sides_of(&self, entry: &Entry) -> impl Iterator<Item = Side> {
        let places = [entry.old, entry.new].into_iter().zip(&self.sides);
        places.filter_map(|(at, records)| Some(records[at?].side()))
    }
}

fn comparison_link(input: &Input) -> Option<(&Input, [Side; 2])> {
    let link = input.link()?;
    Some((input, [link.first.clone(), link.second.clone()?]))
}

fn chosen_kernel(input: &Input, selection: &Selection) -> Result<Side, Failure> {
    records(input, selection, &Pool::default())?;
    read::one_kernel(input, selection)
}

/// Every kernel of the selected code objects: one that `-k` picks may have another symbol here.
fn records(input: &Input, selection: &Selection, pool: &Pool) -> Result<Vec<Record>, Failure> {
    let (mut records, mut damaged) = (Vec::new(), 0);
    let objects = Selection { kernel: None, ..selection.clone() };
    let record = |picked: Picked| {
        let read::Entry { kernel, demangled } = read::Entry::new(picked);
        let fit = selection.fit(&kernel, &demangled);
        pool.record(kernel, &demangled, fit)
    };
    read::each_digested(input, &objects, Detail::Layout, &record, |object| {
        damaged += usize::from(object.is_damaged());
        let target = object.info.target.map(Arc::new);
        records.extend(object.entries.into_iter().map(|record| record.on(target.clone())));
        Ok(())
    })?;
    if damaged > 0 {
        return Err(input.failure(format!(
            "damage in {} would make lost kernels look like changes. Build or copy it again",
            count(damaged, "code object")
        )));
    }
    Ok(records)
}

/// Whether the input is sound, and has no code object for `--target`.
fn lacks_target(input: &Input, selection: &Selection) -> bool {
    let mut is_lacking = true;
    selection.target.is_some()
        && selection.object.is_none()
        && read::each_object(input, &Selection::default(), Detail::Listing, |object| {
            let is_wanted = selection.takes_target(object.info.target.as_deref());
            is_lacking &= !is_wanted && !object.is_damaged();
            Ok(())
        })
        .is_ok()
        && is_lacking
}

fn keep_one_target(
    records: &mut Vec<Record>,
    input: &Input,
    selection: &Selection,
    side: &str,
) -> Result<(), Failure> {
    let is_exact = |record: &Record| record.target_name() == selection.target.as_deref();
    if selection.target.is_some() && records.iter().any(is_exact) {
        records.retain(is_exact);
    }
    let targets: BTreeSet<_> = records.iter().map(Record::target_name).collect();
    if targets.len() > 1 {
        let cause = format!("one target is needed. Give --{side}-target one of these:");
        let names = targets.into_iter().map(|target| target.unwrap_or("unknown").into());
        return Err(input.failure(cause).with_details(names));
    }
    Ok(())
}
