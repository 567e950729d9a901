//! What is still to be done in a walk through a file.

use alloc::{string::String, vec::Vec};

use super::region::Region;
use super::unit::Payload;
use super::zip;
use crate::source::Window;
use crate::{Problem, Source, limits};

/// What the enclosing containers say about a task's bytes.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub member: Option<String>,
    pub bundle_id: Option<String>,
    pub depth: u64,
    /// Whether a kpack archive lies in the same zip file, and so is read in its turn.
    pub has_kpack: bool,
}

pub(super) enum Task<'a> {
    /// A file or archive member, which could be anything.
    File(Window<'a>),
    /// A container's entry, which should be device code.
    Image(Window<'a>),
    Zipped(Window<'a>, zip::Member),
    Region(Window<'a>, Region),
    Yield(Window<'a>, Payload),
}

pub(super) type Steps<'a> = Vec<(Task<'a>, Place)>;

impl Task<'_> {
    /// The same task, with its bytes read through `source`.
    pub fn through(self, source: &dyn Source) -> Task<'_> {
        let moved = |Window { start, size, .. }| Window { source, start, size };
        match self {
            Self::File(file) => Task::File(moved(file)),
            Self::Image(image) => Task::Image(moved(image)),
            Self::Zipped(zip, member) => Task::Zipped(moved(zip), member),
            Self::Region(file, region) => Task::Region(moved(file), region),
            Self::Yield(window, payload) => Task::Yield(moved(window), payload),
        }
    }
}

pub(super) fn damaged(window: Window, problem: Problem) -> Task {
    Task::Yield(window, Payload::Damaged(problem))
}

impl Place {
    pub fn deeper(&self, container: Window) -> Result<Self, Problem> {
        limits::CONTAINER_NESTING
            .check(self.depth + 1)
            .map_err(|cause| container.problem(cause))?;
        Ok(Self { depth: self.depth + 1, ..self.clone() })
    }
}
