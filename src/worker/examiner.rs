//! Comes back to the kernels that were listed, for all that listing does not read.

use kernarg_core::Selection;
use kernarg_core::input::{Detail, Examined, ObjectId, Objects, Revisit, Serial};

use super::files::{Input, Uploaded};
use super::post::send;
use super::protocol::{Badge, Report};

pub struct Examiner {
    /// Each listed code object, after the number of its first kernel.
    pub listed: Vec<(usize, ObjectId)>,
    revisit: Revisit<'static, Uploaded, Serial>,
    unchecked: Objects<'static, Uploaded, Serial, Examined>,
    checked_kernels: usize,
}

impl Examiner {
    pub fn new(input: &'static Input) -> Self {
        Self {
            listed: Vec::new(),
            revisit: input.revisit(),
            unchecked: input.objects(&Selection::default()),
            checked_kernels: 0,
        }
    }

    /// By its number in the file. `None` if the file has changed.
    pub fn kernel<K: Detail>(&mut self, kernel: usize) -> Option<K> {
        let (first, id) =
            self.listed[..self.listed.partition_point(|(first, _)| *first <= kernel)].last()?;
        self.revisit.kernel(id, kernel - first).ok()
    }

    /// Whether there is more to check.
    pub fn check_while(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        let mut badges = Vec::new();
        let has_more = loop {
            match self.unchecked.next() {
                Some(Ok(object)) => {
                    badges.extend(object.kernels.iter().map(|kernel| Badge::of(kernel)))
                }
                Some(Err(error)) => {
                    send(&Report::Died(error.to_string()));
                    return false;
                }
                None => break false,
            }
            if !has_time() {
                break true;
            }
        };
        let first = self.checked_kernels;
        self.checked_kernels += badges.len();
        send(&Report::Badges { first, badges });
        has_more
    }
}
