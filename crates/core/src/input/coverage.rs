//! What a read did not cover.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use super::Object;
use crate::model::target::{self, Fitness};
use crate::model::{Foreign, ObjectInfo, Problem};

/// What was left out of a read that succeeded. A verdict covers only the rest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// Each selected code object that gave no kernels, or not all.
    pub problems: Vec<ObjectProblem>,
    /// The kinds of device code that have no layout to read, each once.
    pub passed_over: Vec<Foreign>,
    /// How many kernels were handed over.
    pub kernels: usize,
    /// The first code object whose debug info was not read in full, and why.
    first_debug_info_loss: Option<String>,
    debug_info_losses: usize,
}

/// A problem, and the code object that has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectProblem {
    /// The code object's place in the input.
    pub index: usize,
    /// As much as is known of it.
    pub info: ObjectInfo,
    /// What is wrong.
    pub problem: Problem,
}

impl ObjectProblem {
    pub(super) fn of<T>(object: &Object<T>) -> Option<Self> {
        Some(Self {
            problem: object.problem.clone()?,
            index: object.index,
            info: object.info.clone(),
        })
    }
}

impl fmt::Display for ObjectProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.info.describe(self.index), self.problem)
    }
}

impl Coverage {
    /// The problems that may have cost kernels.
    pub fn unread(&self) -> impl Iterator<Item = &ObjectProblem> {
        self.problems.iter().filter(|it| it.problem.is_damage())
    }

    /// Damage that may have taken code which fits `device` better than the `best` that was read.
    pub fn damage_for(&self, device: &str, best: Option<Fitness>) -> Option<&ObjectProblem> {
        self.unread().find(|it| match &it.info.target {
            Some(own) => target::fitness(own, device) > best,
            None => best.is_none(),
        })
    }

    /// A sentence on debug info that was not read in full.
    pub fn debug_info_warning(&self) -> Option<String> {
        let first = self.first_debug_info_loss.as_ref()?;
        let others = match self.debug_info_losses - 1 {
            0 => String::new(),
            others => format!(", as in {others} more"),
        };
        Some(format!("{first}. Names, types or members may be missing there{others}"))
    }

    /// Sentences on what was passed over.
    pub fn notes(&self) -> Vec<String> {
        self.passed_over
            .iter()
            .map(|it| format!("part of the file was passed over: {it}"))
            .collect()
    }

    pub(super) fn add<T>(&mut self, object: &Object<T>) {
        self.kernels += object.kernels.len();
        self.problems.extend(ObjectProblem::of(object));
        if let Some(reason) = object.debug_info_loss.as_ref().filter(|_| !object.kernels.is_empty())
        {
            self.debug_info_losses += 1;
            self.first_debug_info_loss.get_or_insert_with(|| {
                format!(
                    "{}: debug info was not read in full: {reason}",
                    object.info.describe(object.index)
                )
            });
        }
    }

    pub(super) fn pass_over(&mut self, foreign: Foreign) {
        let kind = core::mem::discriminant(&foreign);
        if !self.passed_over.iter().any(|seen| core::mem::discriminant(seen) == kind) {
            self.passed_over.push(foreign);
        }
    }
}
