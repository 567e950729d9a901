//! The page's side of a worker.

use gloo::events::EventListener;
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions, WorkerType};
use yew::Callback;

use super::protocol::{Report, Request};
use crate::upload::Upload;

/// Ends its worker when dropped.
pub struct Handle {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Handle {
    pub fn start(
        script: &str,
        upload: &Upload,
        on_report: Callback<Report>,
    ) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(script, &options)?;
        worker.post_message(&wasm_bindgen::module())?;
        worker.post_message(&upload.message())?;

        let on_death = on_report.reform(Report::Died);
        let messages = EventListener::new(&worker, "message", move |event| {
            let bytes = Uint8Array::new(&event.unchecked_ref::<MessageEvent>().data()).to_vec();
            on_report.emit(
                postcard::from_bytes(&bytes)
                    .unwrap_or_else(|error| Report::Died(error.to_string())),
            );
        });
        let errors = EventListener::new(&worker, "error", move |event| {
            on_death.emit(
                event
                    .dyn_ref::<ErrorEvent>()
                    .map_or_else(|| "it did not start".into(), ErrorEvent::message),
            );
        });
        Ok(Self { worker, _listeners: [messages, errors] })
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
