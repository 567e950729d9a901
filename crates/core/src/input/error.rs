//! Why an input gives no answer.

use alloc::string::{String, ToString};
use alloc::{boxed::Box, vec::Vec};

use super::{Match, ObjectProblem, Selection, Summary};
use crate::model::{Cause, Problem};
use crate::types::signature;

/// It displays as a sentence with the cause and the next step.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What to branch on.
    pub kind: ErrorKind,
    message: String,
    /// What the message offers to choose from, such as targets or names.
    pub choices: Vec<String>,
    /// What could not be read on the way, which may be the true cause.
    pub problems: Vec<ObjectProblem>,
}

/// The kinds of [`Error`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file cannot be opened, or is a link or saved JSON that is damaged.
    Invalid,
    /// Not one code object could be read.
    NothingToRead,
    /// Memory ran out, so the read ended early.
    OutOfMemory,
    /// No code object has the selected number or target.
    NoObject,
    /// No kernel has the name in this selection.
    NoMatch(Box<Selection>),
    /// A kernel is needed, and there is none.
    NoKernel,
    /// One kernel is needed, and several match.
    Several {
        /// How many.
        count: usize,
        /// The first of them.
        listed: Vec<Match<Summary>>,
    },
    /// Kernels may have gone unread, which a comparison would take for changes.
    Incomplete,
    /// Host code cannot be laid out.
    HostCode(Box<signature::Error>),
    /// Host code fits several kernels, or none, by name.
    HostUnclear,
    /// The input cannot give what was asked of it.
    Usage,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), choices: Vec::new(), problems: Vec::new() }
    }

    pub(super) fn invalid(message: String) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(super) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(super) fn of_problem(problem: Problem) -> Self {
        let kind = if problem.cause == Cause::OutOfMemory {
            ErrorKind::OutOfMemory
        } else {
            ErrorKind::Invalid
        };
        Self::new(kind, problem.to_string())
    }

    pub(super) fn no_kernel() -> Self {
        Self::new(ErrorKind::NoKernel, "there is no kernel here. Open a file that has one")
    }

    pub(super) fn offering(self, choices: impl IntoIterator<Item = String>) -> Self {
        Self { choices: choices.into_iter().collect(), ..self }
    }

    pub(super) fn after(self, problems: Vec<ObjectProblem>) -> Self {
        Self { problems, ..self }
    }
}

impl From<signature::Error> for Error {
    fn from(error: signature::Error) -> Self {
        let message = error.to_string();
        Self::new(ErrorKind::HostCode(error.into()), message)
    }
}
