//! Lists the kernels of a file or a folder for the page.

use std::rc::Rc;

use kernarg_core::{CodeObject, Found, Source, Tally, Unit, Units};

use super::batcher::Batcher;
use super::member::Member;
use super::objects::{Objects, Place};
use super::protocol::{Object, Report};
use super::serve::send;

/// The most that goes back to the page to be tried as a log or a dump.
const UNCLAIMED_SIZE: u64 = 64 << 20;

pub struct Lister {
    members: Vec<&'static Member>,
    /// The member being read, what is left of it, and the bytes of those before it.
    current: usize,
    units: Option<Units<'static>>,
    passed: u64,
    tally: Tally,
    batcher: Batcher,
}

impl Lister {
    pub fn new(members: Vec<&'static Member>) -> Self {
        let (tally, batcher) = Default::default();
        Self { members, current: 0, units: None, passed: 0, tally, batcher }
    }

    /// Whether there is more to list.
    pub fn list_while(&mut self, has_time: &dyn Fn() -> bool, objects: &mut Objects) -> bool {
        while let Some(&member) = self.members.get(self.current) {
            match self.units.get_or_insert_with(|| Units::new(&member.source)).next() {
                Some(unit) => self.list_unit(member, unit, objects),
                None => {
                    member.source.forget();
                    self.passed += member.source.size();
                    (self.current, self.units) = (self.current + 1, None);
                }
            }
            if !has_time() {
                self.flush();
                return true;
            }
        }
        self.flush();
        send(&self.ending());
        false
    }

    fn ending(&self) -> Report {
        let file = self.members.first().filter(|member| member.path.is_none());
        match (self.tally.verdict(self.passed), file) {
            (Err(reason), Some(file)) if (1..=UNCLAIMED_SIZE).contains(&self.passed) => {
                let bytes = file.source.read(0, self.passed as usize).unwrap_or_default();
                Report::Unclaimed { reason, bytes: bytes.into() }
            }
            (verdict, _) => Report::Done(verdict),
        }
    }

    fn list_unit(&mut self, member: &'static Member, unit: Unit, objects: &mut Objects) {
        let Some(unit) = member.own(unit) else { return };
        let kept = Rc::new(unit.released());
        self.batcher.batch.read_to = self.passed + unit.offset();
        let opened = unit.open(&member.source, &mut objects.zstd);
        for (in_unit, found) in opened.contents(&member.source).enumerate() {
            match found {
                Found::Object(object) => {
                    let first_kernel = self.batcher.kernel_count;
                    objects.places.push(Place {
                        member,
                        unit: kept.clone(),
                        in_unit,
                        first_kernel,
                    });
                    self.list(&object);
                }
                Found::Foreign(foreign) => self.tally.foreign(foreign),
            }
        }
    }

    fn list(&mut self, object: &CodeObject) {
        let mut listing = object.kernels();
        object.load_preload(&mut listing.kernels);
        object.load_openmp(&mut listing.kernels);
        self.tally.object(!listing.kernels.is_empty(), listing.problem.as_ref());
        self.batcher.add_object(Object { info: object.info.clone(), problem: listing.problem });
        for kernel in listing.kernels {
            self.batcher.add_kernel(kernel);
            // The first kernel goes at once, to be drawn while the rest is read.
            if self.batcher.kernel_count == 1 || self.batcher.is_full() {
                self.flush();
            }
        }
    }

    fn flush(&mut self) {
        send(&Report::Batch(self.batcher.take_batch()));
    }
}
