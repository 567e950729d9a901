//! The helpers that a file's worker starts for a long run of bundles, one for each core.
//!
//! Their reports for the page are passed on unread, in file order.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use js_sys::Array;
use kernarg_core::input::{Receipt, Ticket};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};

use super::errand::Errand;
use super::post::{decoded, forward, scope, send, spawn};
use super::protocol::{OtherFiles, Report};
use super::read_ahead::ReadAhead;

/// Each holds a whole expanded bundle, and the page takes in batches no faster than these make them.
const MOST_HELPERS: usize = 4;
/// A helper with less than this to do gets its next errand, so that it never waits for one.
const BACKLOG_WEIGHT: u64 = 32 << 20;

#[derive(Default)]
pub struct Crew {
    helpers: Vec<Helper>,
    unassigned: VecDeque<Errand>,
    /// The helper of each errand that is out, in file order.
    assigned: VecDeque<usize>,
}

struct Helper {
    worker: Worker,
    inbox: Rc<RefCell<Inbox>>,
    _listeners: [EventListener; 2],
}

#[derive(Default)]
struct Inbox {
    is_ready: bool,
    has_failed: bool,
    /// The weight of each errand that has no answer yet.
    backlog: VecDeque<u64>,
    answers: VecDeque<Array>,
}

impl Crew {
    /// A browser that starts none leaves the work to the file's worker.
    pub fn hire(&mut self, upload: &JsValue, others: OtherFiles) {
        let cores = scope().navigator().hardware_concurrency() as usize;
        // Workers have the page's own priority, so a user who has a file to work with needs a core.
        let free = cores.saturating_sub(usize::from(others != OtherFiles::None));
        let senders = 1..=if free > 1 { free.min(MOST_HELPERS) } else { 0 };
        self.helpers = senders.map_while(|sender| Helper::start(sender, upload).ok()).collect();
    }

    pub fn is_ready(&self) -> bool {
        self.helpers.iter().any(|helper| helper.inbox.borrow().is_ready)
    }

    pub fn is_starting(&self) -> bool {
        !self.is_ready() && self.helpers.iter().any(|helper| !helper.inbox.borrow().has_failed)
    }

    pub fn is_idle(&self) -> bool {
        self.unassigned.is_empty() && self.assigned.is_empty()
    }

    /// Whether the search should wait, so that what it reads ahead does not pile up.
    pub fn is_behind(&self) -> bool {
        self.unassigned.iter().filter(|errand| errand.ahead.is_some()).nth(1).is_some()
    }

    pub fn add(&mut self, ticket: Ticket, ahead: Option<Rc<ReadAhead>>) {
        if !self.unassigned.back().is_some_and(|errand| errand.takes(&ahead)) {
            self.assign();
            self.unassigned.push_back(Errand::new(ahead));
        }
        self.unassigned.back_mut().expect("one takes it").add(ticket);
    }

    /// Hands out errands to those who have room.
    pub fn assign(&mut self) {
        loop {
            let backlogs = self.helpers.iter().map(Helper::backlog).zip(0..);
            let least = backlogs.filter_map(|(backlog, helper)| Some((backlog?, helper))).min();
            let Some((..BACKLOG_WEIGHT, helper)) = least else { return };
            let Some(errand) = self.unassigned.pop_front() else { return };
            self.assigned.push_back(helper);
            let Helper { worker, inbox, .. } = &self.helpers[helper];
            inbox.borrow_mut().backlog.push_back(errand.weight);
            errand.post_to(worker);
        }
    }

    /// The receipts and reports of the earliest errand, once it is done.
    pub fn next_answer(&mut self) -> Option<(Vec<Receipt>, Array)> {
        let answer =
            self.helpers[*self.assigned.front()?].inbox.borrow_mut().answers.pop_front()?;
        self.assigned.pop_front();
        Some((decoded(&answer.shift()), answer))
    }
}

impl Helper {
    fn start(sender: usize, upload: &JsValue) -> Result<Self, JsValue> {
        let worker = spawn(&scope().location().href())?;
        worker.post_message(&Array::of2(&sender.into(), upload))?;
        let inbox = Rc::<RefCell<Inbox>>::default();
        let (of_messages, of_errors) = (inbox.clone(), inbox.clone());
        let messages = EventListener::new(&worker, "message", move |event| {
            let mut inbox = of_messages.borrow_mut();
            match event.unchecked_ref::<MessageEvent>().data().dyn_into::<Array>() {
                Ok(answer) if answer.length() == 0 => inbox.is_ready = true,
                Ok(answer) => {
                    inbox.backlog.pop_front();
                    inbox.answers.push_back(answer);
                }
                Err(last_words) => forward(&last_words),
            }
        });
        let options = EventListenerOptions::enable_prevent_default();
        let errors = EventListener::new_with_options(&worker, "error", options, move |event| {
            event.prevent_default();
            let mut inbox = of_errors.borrow_mut();
            inbox.has_failed = true;
            if inbox.is_ready {
                send(&Report::Died("a helper stopped".into()));
            }
        });
        Ok(Self { worker, inbox, _listeners: [messages, errors] })
    }

    /// `None` until it is ready.
    fn backlog(&self) -> Option<u64> {
        let inbox = self.inbox.borrow();
        inbox.is_ready.then(|| inbox.backlog.iter().sum())
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
