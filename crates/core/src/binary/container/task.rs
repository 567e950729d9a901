//! What is still to be done in a walk through a file.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use super::region::Region;
use super::unit::Payload;
use super::{aks2, packed::Packed};
use crate::binary::source::Window;
use crate::model::{Problem, limits};

/// What the enclosing containers say about a task's bytes.
#[derive(Clone, Default)]
pub(super) struct Enclosure {
    pub member: Option<String>,
    pub bundle_id: Option<String>,
    pub depth: u64,
    /// Whether a kpack archive lies in the same archive, and so is read in its turn.
    pub has_kpack: bool,
    /// Where the files lie that Triton wrote beside this member.
    pub side_files: Vec<Range<u64>>,
}

/// A step to take on a range of the file.
pub(super) struct Task {
    pub start: u64,
    pub size: u64,
    pub step: Step,
    pub enclosure: Enclosure,
}

pub(super) enum Step {
    /// Look at a file or archive member, which could be anything.
    File,
    /// Look at a container's entry, which should be device code.
    Image,
    /// Look at what follows an archive and its padding, such as another that `cat` put there.
    Sequel,
    Expand(Packed),
    /// List the code objects of an expanded AOTriton archive.
    Aks2(aks2::Directory),
    Search(Region),
    /// Take a file for text, if it has added nothing to the units found before it.
    TextIfEmpty {
        found_before: usize,
    },
    Yield(Payload),
}

impl Enclosure {
    pub fn task(&self, window: Window, step: Step) -> Task {
        Task { start: window.start, size: window.size, step, enclosure: self.clone() }
    }

    pub fn damaged(&self, window: Window, problem: Problem) -> Task {
        self.task(window, Step::Yield(Payload::Damaged(problem)))
    }

    pub fn deeper(&self, container: Window) -> Result<Self, Problem> {
        limits::CONTAINER_NESTING
            .check(self.depth + 1)
            .map_err(|cause| container.problem(cause))?;
        // Triton's file is one bare code object. Any number of others must not each get a copy.
        Ok(Self { depth: self.depth + 1, side_files: Vec::new(), ..self.clone() })
    }

    /// For the member `name` of this container.
    pub fn of_member(&self, name: &str) -> Self {
        Self {
            member: Some(super::member::joined(self.member.as_deref(), Some(name))),
            ..self.clone()
        }
    }
}
