//! Units that one helper is to read, as the file's worker sends them and as the helper does them.

use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use kernarg_core::input::Ticket;
use web_sys::Worker;

use super::post::{decoded, encoded, scope, send};
use super::protocol::Report;
use super::read_ahead::ReadAhead;
use super::unit_reader::UnitReader;

/// One with nothing read ahead ends with the first unit that takes it past this many bytes.
const FULL_WEIGHT: u64 = 8 << 20;

#[derive(Default)]
pub struct Errand {
    tickets: Vec<Ticket>,
    /// What the search has read of those units already.
    pub ahead: Option<Rc<ReadAhead>>,
    /// The bytes that it goes through.
    pub weight: u64,
}

impl Errand {
    pub fn new(ahead: Option<Rc<ReadAhead>>) -> Self {
        let weight = ahead.as_ref().map_or(0, |ahead| ahead.bytes.length().into());
        Self { tickets: Vec::new(), ahead, weight }
    }

    /// Whether a unit with this read ahead belongs in it.
    pub fn takes(&self, ahead: &Option<Rc<ReadAhead>>) -> bool {
        match (&self.ahead, ahead) {
            (Some(own), Some(other)) => Rc::ptr_eq(own, other),
            (None, None) => self.weight < FULL_WEIGHT,
            _ => false,
        }
    }

    pub fn add(&mut self, ticket: Ticket) {
        self.weight += if self.ahead.is_none() { ticket.weight() } else { 0 };
        self.tickets.push(ticket);
    }

    pub fn post_to(self, helper: &Worker) {
        let (message, moved) = (Array::of1(&encoded(&self.tickets)), Array::new());
        if let Some(ahead) = self.ahead {
            message.push(&encoded(&ahead.ranges));
            message.push(&ahead.bytes);
            // The search keeps those of the bundle that it is still in, so they are copied.
            if Rc::strong_count(&ahead) == 1 {
                moved.push(&ahead.bytes.buffer());
            }
        }
        helper.post_message_with_transfer(&message, &moved).expect("bytes can be posted");
    }

    pub fn received(message: &Array) -> Self {
        let ahead = (message.length() > 1).then(|| {
            let bytes = Uint8Array::from(message.get(2));
            ReadAhead { ranges: decoded(&message.get(1)), bytes }.into()
        });
        Self { tickets: decoded(&message.get(0)), ..Self::new(ahead) }
    }

    /// Answers with an array: the units' receipts, and then the reports for the page. For no units
    /// it is empty, which says that the helper is ready.
    pub fn run(self, reader: &mut UnitReader) {
        let (answer, mut receipts) = (Array::new(), Vec::new());
        let keep = |report: &Report| _ = answer.push(&encoded(report).buffer());
        for unit in reader.input.redeem(self.tickets) {
            let unit = match unit {
                Ok(unit) => unit,
                Err(error) => return send(&Report::Died(error.to_string())),
            };
            if let Some(((file, _), ahead)) = unit.plain_place().zip(self.ahead.clone()) {
                file.use_ahead(ahead);
            }
            receipts.push(reader.read(unit, keep));
        }
        reader.flush(keep);
        if !receipts.is_empty() {
            answer.unshift(&encoded(&receipts).buffer());
        }
        scope().post_message_with_transfer(&answer, &answer).expect("bytes can be posted");
    }
}
