//! The verdict on a whole file, from what was found in it.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use crate::{Cause, Foreign, Problem, limits};

/// Counts what a file held, to say why it gave nothing, or what was passed over.
#[derive(Default)]
pub struct Tally {
    readable: bool,
    first_damage: Option<Problem>,
    /// Why the search ended early, which other damage must not hide.
    given_up: Option<Problem>,
    foreign: Vec<Foreign>,
}

impl Tally {
    /// Records a code object. One whose kernels were not asked for counts as having no problem.
    pub fn object(&mut self, has_kernels: bool, problem: Option<&Problem>) {
        match problem.map(|problem| (&problem.cause, problem)) {
            None | Some((Cause::NoMetadata | Cause::Recorded { is_damage: false, .. }, _)) => {
                self.readable = true
            }
            Some((Cause::Foreign(foreign), _)) => self.foreign(foreign.clone()),
            Some((_, damage)) => {
                self.readable |= has_kernels;
                if self.first_damage.is_some() && damage.cause == limits::SEARCH.exceeded() {
                    self.given_up = Some(damage.clone());
                }
                self.first_damage.get_or_insert_with(|| damage.clone());
            }
        }
    }

    pub fn foreign(&mut self, foreign: Foreign) {
        let kind = core::mem::discriminant(&foreign);
        if !self.foreign.iter().any(|seen| core::mem::discriminant(seen) == kind) {
            self.foreign.push(foreign);
        }
    }

    /// Whether any HSA code object could be read so far.
    pub fn is_readable(&self) -> bool {
        self.readable
    }

    /// Notes on device code that was passed over or, if nothing was readable, the reason.
    pub fn verdict(&self, file_size: u64) -> Result<Vec<String>, String> {
        if self.readable {
            return Ok(self
                .foreign
                .iter()
                .map(|foreign| format!("part of the file was passed over: {foreign}"))
                .collect());
        }
        Err(match (&self.first_damage, self.foreign.first()) {
            _ if file_size == 0 => {
                "the file is empty. Check the build or download that wrote it".into()
            }
            (Some(damage), _) => match &self.given_up {
                Some(end) => format!("{damage}. The search ended {end}"),
                None => damage.to_string(),
            },
            (None, Some(foreign)) => format!("no AMDGPU code object to read: {foreign}"),
            (None, None) => {
                "no AMDGPU code found. Open a code object, an offload bundle, a library or program \
                             built for an AMD GPU, assembly with its .amdgpu_metadata block, \
                             or the output of llvm-readelf --notes"
                    .into()
            }
        })
    }
}
