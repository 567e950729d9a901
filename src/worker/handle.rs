//! The page's side of a worker.

use std::rc::Rc;
use std::time::Duration;

use gloo::events::EventListener;
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions, WorkerType};
use yew::Callback;

use super::protocol::{Report, Request};
use crate::browser;
use crate::upload::Upload;

/// Ends its worker when dropped.
pub struct Handle {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Handle {
    /// If there is no worker, `on_report` hears why.
    pub fn start(script: &str, on_report: &Callback<Report>) -> Option<Self> {
        let started = Self::try_start(script, on_report.clone());
        started.map_err(|error| on_report.emit(Report::Died(browser::describe(&error)))).ok()
    }

    fn try_start(script: &str, on_report: Callback<Report>) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(script, &options)?;
        worker.post_message(&wasm_bindgen::module())?;

        let on_death = on_report.reform(Report::Died);
        let messages = EventListener::new(&worker, "message", move |event| {
            browser::reserve_memory();
            let bytes = Uint8Array::new(&event.unchecked_ref::<MessageEvent>().data()).to_vec();
            on_report.emit(
                postcard::from_bytes(&bytes)
                    .unwrap_or_else(|error| Report::Died(error.to_string())),
            );
        });
        let errors = EventListener::new(&worker, "error", move |event| {
            let message = event.dyn_ref::<ErrorEvent>().map(ErrorEvent::message);
            on_death.emit(message.unwrap_or_else(|| "it did not start".into()));
        });
        Ok(Self { worker, _listeners: [messages, errors] })
    }

    pub fn read(&self, upload: &Upload) {
        self.worker.post_message(&upload.message()).expect_throw("files can be posted");
    }

    /// Sends each in a task of its own, for as long as the worker is wanted.
    pub fn ask_in_turn(self: &Rc<Self>, requests: Vec<Request>) {
        let handle = Rc::downgrade(self);
        yew::platform::spawn_local(async move {
            for request in requests {
                yew::platform::time::sleep(Duration::ZERO).await;
                let Some(handle) = handle.upgrade() else { return };
                handle.ask(&request);
            }
        });
    }

    pub fn ask(&self, request: &Request) {
        let bytes = postcard::to_allocvec(request).expect_throw("a request can be encoded");
        self.worker.post_message(&Uint8Array::from(&bytes[..])).expect_throw("bytes can be posted");
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
