//! The page's side of a worker.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{ErrorEvent, MessageEvent, Worker};
use yew::Callback;

use super::post::{encoded, spawn};
use super::protocol::{Comparison, Report, Request};
use crate::browser;

/// Ends its worker when dropped.
pub struct Handle {
    worker: Worker,
    on_report: Rc<RefCell<Callback<Report>>>,
    _listeners: [EventListener; 2],
}

impl Handle {
    /// If there is no worker, `on_report` hears why.
    pub fn start(script: &str, on_report: &Callback<Report>) -> Option<Self> {
        let started = Self::try_start(script, on_report.clone());
        started.map_err(|error| on_report.emit(Report::Died(browser::describe(&error)))).ok()
    }

    fn try_start(script: &str, on_report: Callback<Report>) -> Result<Self, JsValue> {
        let worker = spawn(script)?;
        let listener = Rc::new(RefCell::new(on_report));
        let current = listener.clone();
        let on_report = Callback::from(move |report| {
            let listener = current.borrow().clone();
            listener.emit(report)
        });
        let on_death = on_report.reform(Report::Died);
        let messages = EventListener::new(&worker, "message", move |event| {
            browser::reserve_memory();
            let bytes = Uint8Array::new(&event.unchecked_ref::<MessageEvent>().data()).to_vec();
            on_report.emit(Report::decode(&bytes));
        });
        let errors = EventListener::new(&worker, "error", move |event| {
            let message = event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message);
            on_death.emit(message.unwrap_or_else(|| "it did not start".into()));
        });
        Ok(Self { worker, on_report: listener, _listeners: [messages, errors] })
    }

    pub fn reporting_to(self, on_report: &Callback<Report>) -> Self {
        self.on_report.replace(on_report.clone());
        self
    }

    /// `upload` is an [`Upload::message`](crate::upload::Upload::message).
    pub fn read(&self, upload: &JsValue) {
        self.worker.post_message(upload).expect_throw("files can be posted");
    }

    /// Sends each in a task of its own, for as long as the worker is wanted.
    pub fn compare(&self, question: &Comparison, [old, new]: [JsValue; 2]) {
        self.worker
            .post_message(&Array::of3(&encoded(question), &old, &new))
            .expect_throw("files can be posted");
    }

    pub fn ask(&self, request: &Request) {
        self.worker.post_message(&encoded(request)).expect_throw("bytes can be posted");
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
