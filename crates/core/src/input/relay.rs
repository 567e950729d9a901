//! A read whose units go to workers that share no memory, as a browser's do.
//!
//! One worker has the [`Relay`], which finds the units and keeps the account. Any worker with the
//! same files may read one, given its [`Ticket`], and hands back a [`Receipt`].

use alloc::collections::VecDeque;
use alloc::{string::String, sync::Arc, vec, vec::Vec};
use core::task::Poll;

use super::files::Scan;
use super::match_buffer::MatchBuffer;
use super::object::Bookmark;
use super::reader::Item;
use super::{
    Coverage, Detail, Engine, Error, Files, Fit, Input, Kernels, Object, ObjectId, PendingUnit,
    Selection,
};
use crate::binary::Zstd;
use crate::binary::container::Unit;
use crate::model::{Foreign, ObjectInfo, Problem};

/// Every kernel of an input that is no layout file.
pub struct Relay<'a, F: Files> {
    scan: Scan<'a, F>,
    /// The units whose receipts are still to come.
    unsettled: VecDeque<Arc<Bookmark>>,
    buffer: MatchBuffer<()>,
    objects: usize,
}

/// Where a unit lies.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ticket {
    unit: Unit,
    number: usize,
    read_to: u64,
}

/// What each place in a unit held, without the kernels.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Receipt(Vec<Result<Stub, Foreign>>);

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Stub {
    info: ObjectInfo,
    problem: Option<Problem>,
    kernels: usize,
    has_kernels: bool,
    is_machine_code: bool,
    debug_info_loss: Option<String>,
}

impl<'a, F: Files> Relay<'a, F> {
    /// Nothing is read yet.
    pub fn new<E>(input: &'a Input<F, E>) -> Self {
        let buffer = MatchBuffer::new(input, &Selection::default());
        Self { scan: Scan::new(&input.files), unsettled: VecDeque::new(), buffer, objects: 0 }
    }

    /// Searches a short way for the next unit.
    pub fn step(&mut self) -> Poll<Option<PendingUnit<F::File>>> {
        let step = self.scan.step();
        if let Poll::Ready(Some(PendingUnit { unit, number, .. })) = &step {
            self.unsettled.push_back(Bookmark { file: *number, unit: unit.released() }.into());
        }
        step
    }

    /// Takes the receipts in the units' order. Gives each code object and how many kernels it has.
    pub fn settle(&mut self, receipt: Receipt) -> Result<Vec<(ObjectId, usize)>, Error> {
        let unit = self.unsettled.pop_front().expect("each unit has one receipt");
        let mut found = Vec::new();
        for (place, held) in receipt.0.into_iter().enumerate() {
            let item = held.map_or_else(Item::Foreign, |stub| {
                let is_machine_code = stub.is_machine_code;
                found.push((ObjectId { unit: unit.clone(), place, is_machine_code }, stub.kernels));
                Item::Selected(stub.into_object())
            });
            self.buffer.push(item.numbered(&mut self.objects))?;
            while self.buffer.pop().is_some() {}
        }
        Ok(found)
    }

    /// Once every receipt is in.
    pub fn finish(&mut self) -> Result<&Coverage, Error> {
        assert!(self.unsettled.is_empty(), "a unit was not read");
        self.buffer.finish()?;
        while self.buffer.pop().is_some() {}
        Ok(&self.buffer.coverage)
    }
}

impl<S> PendingUnit<S> {
    /// How many bytes of the input lie before it.
    pub fn read_to(&self) -> u64 {
        self.read_to
    }

    /// Its file and its offset there, unless it is compressed or lies in something that is.
    pub fn plain_place(&self) -> Option<(&S, u64)> {
        let is_plain = self.unit.stands_alone() && self.unit.expanded_size().is_none();
        Some((self.file.as_ref().filter(|_| is_plain)?, self.unit.range().start))
    }

    /// It stays if no other worker could read it, as in a compressed file.
    pub fn into_ticket(self) -> Result<Ticket, alloc::boxed::Box<Self>> {
        if self.file.is_none() || !self.unit.stands_alone() {
            return Err(self.into());
        }
        Ok(Ticket { unit: self.unit, number: self.number, read_to: self.read_to })
    }
}

impl Ticket {
    /// The bytes that reading its unit goes through.
    pub fn weight(&self) -> u64 {
        self.unit.weight()
    }
}

impl<F: Files, E: Engine<F::File>> Input<F, E> {
    /// The units of a [`Relay`] through the same files.
    pub fn redeem(
        &self,
        tickets: impl IntoIterator<Item = Ticket>,
    ) -> impl Iterator<Item = Result<PendingUnit<F::File>, Error>> {
        let mut open = None;
        tickets.into_iter().map(move |Ticket { unit, number, read_to }| {
            let file = match open.take() {
                Some((last, file)) if last == number => file,
                _ => self.open_file(number)?,
            };
            open = Some((number, file.clone()));
            Ok(PendingUnit { unit, number, file: Some(file), read_to })
        })
    }

    /// Gives `take` each code object of a [`Relay`]'s unit, with what `digest` makes of each kernel.
    pub fn read_unit<K: Detail, T>(
        &self,
        unit: PendingUnit<F::File>,
        zstd: &mut dyn Zstd,
        digest: fn(Kernels<K>) -> Vec<T>,
        mut take: impl FnMut(Object<T>),
    ) -> Receipt {
        let selection = Selection::default();
        let digest = |kernels, _: &dyn super::Names| digest(kernels);
        let reader = self.reader(&selection, &digest);
        let unit = unit.open(zstd);
        let read = |place| match reader.read(&unit, place, true, &self.engine) {
            Item::Foreign(foreign) => Err(foreign),
            Item::Selected(object) | Item::Skipped(object) => {
                let stub = Stub::of(&object);
                take(object);
                Ok(stub)
            }
        };
        let receipt = Receipt((0..unit.places()).map(read).collect());
        unit.close(zstd);
        receipt
    }
}

impl Stub {
    fn of<T>(object: &Object<T>) -> Self {
        Self {
            info: object.info.clone(),
            problem: object.problem.clone(),
            kernels: object.kernels.len(),
            has_kernels: object.has_kernels,
            is_machine_code: object.id.as_ref().is_some_and(|id| id.is_machine_code),
            debug_info_loss: object.debug_info_loss.clone(),
        }
    }

    fn into_object(self) -> Object<()> {
        Object {
            problem: self.problem,
            kernels: vec![(); self.kernels],
            has_kernels: self.has_kernels,
            fits: vec![Fit::Exact; self.kernels],
            debug_info_loss: self.debug_info_loss,
            ..Object::new(self.info, None)
        }
    }
}
