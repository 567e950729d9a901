//! Starts workers, and carries messages to and from them.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, Worker, WorkerOptions, WorkerType};

use super::protocol::Report;
use crate::browser;

pub fn spawn(script: &str) -> Result<Worker, JsValue> {
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    let worker = Worker::new_with_options(script, &options)?;
    worker.post_message(&wasm_bindgen::module())?;
    Ok(worker)
}

pub fn encoded(message: &impl serde::Serialize) -> Uint8Array {
    browser::reserve_memory();
    postcard::to_allocvec(message).expect_throw("a message can be encoded")[..].into()
}

pub fn decoded<T: serde::de::DeserializeOwned>(bytes: &JsValue) -> T {
    postcard::from_bytes(&Uint8Array::new(bytes).to_vec()).expect_throw("a message can be decoded")
}

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// From a worker to whoever started it.
pub fn send(report: &Report) {
    forward(&encoded(report).buffer());
}

/// The same, for the buffer of a report that is encoded already.
pub fn forward(buffer: &JsValue) {
    let posted = scope().post_message_with_transfer(buffer, &Array::of1(buffer));
    posted.expect_throw("bytes can be posted");
}
