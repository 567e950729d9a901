//! What reaches the page through its window: drops, pastes and changes of address.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use kernarg_core::link;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DragEvent, Event};
use yew::Callback;

use crate::app::Message;
use crate::browser;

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
        on("drop", |event| dragged(event).map(Message::Dropped)),
        on("paste", pasted),
        on("hashchange", |_| Some(Message::Navigated)),
    ]
}

fn dragged(event: &Event) -> Option<web_sys::DataTransfer> {
    let data = event.unchecked_ref::<DragEvent>().data_transfer();
    data.filter(|data| data.types().includes(&"Files".into(), 0))
}

/// Text that is no link is read as a file would be.
fn pasted(event: &Event) -> Option<Message> {
    let text = event.unchecked_ref::<ClipboardEvent>().clipboard_data()?.get_data("text").ok()?;
    if text.trim().is_empty() || browser::is_typing(event) {
        return None;
    }
    Some(if link::is_link(&text) {
        Message::OpenLink(text)
    } else {
        Message::Open(vec![browser::file_of("Pasted text", text.as_bytes())?])
    })
}
