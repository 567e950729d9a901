//! What reaches the page through its window: drops, pastes and changes of address.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use kernarg_core::{hip_log, link};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DragEvent, Event};
use yew::Callback;

use crate::app::Message;
use crate::browser;
use crate::state::{Action, PASTED};

/// Words that only metadata, assembly and saved layouts have.
const OF_KERNELS: [&str; 5] = [
    "amdhsa.kernels",
    ".amdgpu_metadata",
    ".kernarg_segment_size",
    ".value_kind",
    "\"code_objects\"",
];
/// How much of a paste is looked at to tell what it is.
const HEAD: usize = 256 << 10;

pub fn listen(send: &Callback<Message>) -> Vec<EventListener> {
    let on = |name: &'static str, message: fn(&Event) -> Option<Message>| {
        let (send, options) = (send.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(&window(), name, options, move |event| {
            if let Some(message) = message(event) {
                // Or the browser would leave the page to show a dropped file.
                event.prevent_default();
                send.emit(message);
            }
        })
    };
    vec![
        on("dragenter", |event| dragged(event).map(|_| Message::Drag(1))),
        on("dragleave", |event| dragged(event).map(|_| Message::Drag(-1))),
        on("dragover", |event| dragged(event).map(|_| Message::Drag(0))),
        on("drop", |event| {
            Some(Message::Dropped {
                data: dragged(event)?,
                is_host_code: browser::target_with(event, "data-takes-files").is_some(),
            })
        }),
        on("paste", pasted),
        on("popstate", |_| Some(Message::Navigated)),
    ]
}

fn dragged(event: &Event) -> Option<web_sys::DataTransfer> {
    let data = event.unchecked_ref::<DragEvent>().data_transfer();
    data.filter(|data| data.types().includes(&"Files".into(), 0))
}

/// Text opens as what it is. A box keeps only what could be typed there.
fn pasted(event: &Event) -> Option<Message> {
    let text = event.unchecked_ref::<ClipboardEvent>().clipboard_data()?.get_data("text").ok()?;
    let head =
        Some(&text[..text.floor_char_boundary(HEAD)]).filter(|head| !head.trim().is_empty())?;
    let is_typing = browser::is_typing(event);
    // Source code may cite a link or hold assembly.
    let is_source = is_typing
        && head.contains(");")
        && browser::target_with(event, "data-takes-files").is_some();
    if link::is_link(head) && !is_source {
        return Some(Message::Act(Action::OpenLink(text)));
    }
    let is_file = OF_KERNELS.iter().any(|word| text.contains(word)) || hip_log::is_log(head);
    (!is_typing || is_file && !is_source).then(|| as_file(&text))?
}

pub fn as_file(text: &str) -> Option<Message> {
    Some(Message::Open(vec![browser::file_of(PASTED, text.as_bytes())?]))
}
