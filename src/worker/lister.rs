//! Lists the kernels of a file or a folder for the page, in file order.

use std::task::Poll;

use kernarg_core::input::{Error, ErrorKind, Files, ObjectId, PendingUnit, Receipt, Relay};
use wasm_bindgen::JsValue;

use super::crew::Crew;
use super::file_source::FileSource;
use super::files::{Input, Uploaded};
use super::post::{forward, send};
use super::protocol::{OtherFiles, Report};
use super::unit_reader::UnitReader;

pub struct Lister {
    relay: Relay<'static, Uploaded>,
    reader: UnitReader,
    /// For the helpers, until they are hired.
    upload: Option<JsValue>,
    crew: Crew,
    /// A unit that is read here, once the crew has done all before it.
    own: Option<PendingUnit<FileSource>>,
    is_searched: bool,
    /// Whether it has met a unit that a helper would read faster.
    has_errands: bool,
    kernel_count: usize,
}

/// How far listing has come.
pub enum Listing {
    Partial,
    Whole,
    Failed,
}

/// Each code object, after the number of its first kernel.
type Listed = Vec<(usize, ObjectId)>;

impl Lister {
    pub fn new(input: &'static Input, upload: JsValue) -> Self {
        Self {
            relay: Relay::new(input),
            reader: UnitReader::new(input, 0),
            upload: Some(upload),
            crew: Crew::default(),
            own: None,
            is_searched: false,
            has_errands: false,
            kernel_count: 0,
        }
    }

    /// `has_time` hears whether helpers are about to be hired, or to start.
    pub fn list_while(
        &mut self,
        has_time: &dyn Fn(bool) -> bool,
        others: OtherFiles,
        listed: &mut Listed,
    ) -> Listing {
        // The slice before this one was not enough, and has given the page something to draw.
        if self.needs_help()
            && let Some(upload) = self.upload.take()
        {
            self.crew.hire(&upload, others);
        }
        self.try_list(has_time, listed).unwrap_or_else(|error| {
            send(&self.refusal(&error));
            Listing::Failed
        })
    }

    fn needs_help(&self) -> bool {
        self.upload.is_some() && self.has_errands && self.reader.has_found_a_kernel()
    }

    fn try_list(
        &mut self,
        has_time: &dyn Fn(bool) -> bool,
        listed: &mut Listed,
    ) -> Result<Listing, Error> {
        while let Some((receipts, reports)) = self.crew.next_answer() {
            receipts.into_iter().try_for_each(|receipt| self.settle(receipt, listed))?;
            reports.iter().for_each(|report| forward(&report));
        }
        self.crew.assign();
        while has_time(self.needs_help() || self.crew.is_starting()) {
            if let Some(unit) = self.own.take_if(|_| self.crew.is_idle()) {
                let receipt = self.reader.read(unit, send);
                self.settle(receipt, listed)?;
            } else if self.own.is_some() || self.is_searched || self.crew.is_behind() {
                break;
            } else {
                self.search();
            }
        }
        self.reader.flush(send);
        if self.is_searched && self.own.is_none() && self.crew.is_idle() {
            send(&Report::Done(Ok(self.relay.finish()?.notes())));
            return Ok(Listing::Whole);
        }
        self.crew.assign();
        Ok(Listing::Partial)
    }

    fn search(&mut self) {
        match self.relay.step() {
            Poll::Pending => {}
            Poll::Ready(None) => self.is_searched = true,
            Poll::Ready(Some(unit)) => self.place(unit),
        }
    }

    fn place(&mut self, unit: PendingUnit<FileSource>) {
        // A small bundle costs little but its reads, which a helper would have to make again.
        let ahead = unit.plain_place().and_then(|(file, offset)| file.ahead_of(offset));
        let is_errand = unit.expanded_size().is_some() || ahead.is_some();
        self.has_errands |= is_errand;
        if self.crew.is_idle() && !(is_errand && self.crew.is_ready()) {
            self.own = Some(unit);
            return;
        }
        match unit.into_ticket() {
            Ok(ticket) => self.crew.add(ticket, ahead),
            Err(unit) => self.own = Some(*unit),
        }
    }

    fn settle(&mut self, receipt: Receipt, listed: &mut Listed) -> Result<(), Error> {
        for (id, kernels) in self.relay.settle(receipt)? {
            listed.push((self.kernel_count, id));
            self.kernel_count += kernels;
        }
        Ok(())
    }

    fn refusal(&self, error: &Error) -> Report {
        let (input, reason) = (self.reader.input, error.to_string());
        let is_plain_file = input.size().is_some_and(|size| size > 0) && error.problems.is_empty();
        match (&error.kind, is_plain_file.then(|| input.files().open(0))) {
            (ErrorKind::NothingToRead, Some(Ok(file))) => super::unclaimed::read(&file, reason),
            _ => Report::Done(Err(reason)),
        }
    }
}
