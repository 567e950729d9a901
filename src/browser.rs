//! Small conveniences over the browser's own interfaces.

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{
    Blob, BlobPropertyBag, Element, Event, File, FileList, HtmlElement, HtmlInputElement, Url,
};
use yew::prelude::*;

pub fn blob_url(text: &str, media_type: &str) -> Result<String, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Url::create_object_url_with_blob(&Blob::new_with_str_sequence_and_options(
        &js_sys::Array::of1(&text.into()),
        &options,
    )?)
}

/// Has the browser save `text` as a file.
pub fn download(name: &str, text: &str, media_type: &str) {
    let save = || {
        let (url, anchor) = (blob_url(text, media_type)?, document().create_element("a")?);
        anchor.set_attribute("href", &url)?;
        anchor.set_attribute("download", name)?;
        anchor.unchecked_into::<HtmlElement>().click();
        // The browser reads it after this returns.
        Timeout::new(60_000, move || drop(Url::revoke_object_url(&url))).forget();
        Ok::<_, JsValue>(())
    };
    save().expect_throw("a blob can be linked to");
}

pub fn file_of(name: &str, bytes: &[u8]) -> Option<File> {
    File::new_with_u8_array_sequence(&js_sys::Array::of1(&js_sys::Uint8Array::from(bytes)), name)
        .ok()
}

/// Makes the module's memory grow in large steps. Left alone it grows by 64 KiB, and each step can
/// cost a garbage collection.
pub fn reserve_memory() {
    let mut room = Vec::<u8>::new();
    let _ = room.try_reserve_exact(16 << 20);
    std::hint::black_box(room);
}

pub fn describe(error: &JsValue) -> String {
    error
        .dyn_ref::<js_sys::Error>()
        .map_or_else(|| format!("{error:?}"), |error| error.message().into())
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect())
        .unwrap_or_default()
}

/// Whether the text reached the clipboard, which pages served without TLS do not have.
pub async fn copy(text: &str) -> bool {
    window().is_secure_context() && window().navigator().clipboard().write_text(text).await.is_ok()
}

/// The nearest element at or above an event's target that has `attribute`.
pub fn target_with(event: &Event, attribute: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(&format!("[{attribute}]")).ok()?
}

pub fn is_typing(event: &Event) -> bool {
    let element = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    element.is_some_and(|element| element.matches("input, textarea") == Ok(true))
}

/// What now stands in the input or text area of an event.
pub fn typed(event: InputEvent) -> String {
    // Both have a `value`, which is read by its name.
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn attribute<T: std::str::FromStr>(element: &Element, name: &str) -> Option<T> {
    element.get_attribute(name)?.parse().ok()
}

/// Scrolls `container`, and nothing around it, until something in it that matches `selector` shows.
pub fn reveal(container: &NodeRef, selector: &str) {
    const MARGIN: f64 = 32.0;
    let Some(container) = container.cast::<Element>() else { return };
    let Ok(Some(element)) = container.query_selector(selector) else { return };
    let (outer, inner) = (container.get_bounding_client_rect(), element.get_bounding_client_rect());
    // A card that floats over the container's foot hides what lies there.
    let card = container.query_selector(".card:not(.idle)").ok().flatten();
    let bottom =
        outer.bottom() - card.map_or(0.0, |card| f64::from(card.client_height()) + MARGIN / 2.0);
    if inner.top() < outer.top() + MARGIN / 2.0 {
        container.scroll_by_with_x_and_y(0.0, inner.top() - outer.top() - MARGIN);
    } else if inner.bottom() > bottom {
        container.scroll_by_with_x_and_y(0.0, inner.bottom() - bottom + MARGIN / 2.0);
    }
}

/// The inner width of `element`, measured after each render and when the window changes.
#[hook]
pub fn use_width(element: &NodeRef, initial: f32) -> f32 {
    let width = use_state_eq(|| initial);
    let measure = {
        let (element, width) = (element.clone(), width.setter());
        move || {
            element
                .cast::<Element>()
                .map(|element| element.client_width())
                .filter(|&found| found > 0)
                .into_iter()
                .for_each(|found| width.set(found as f32))
        }
    };
    use_effect(move || {
        measure();
        let listener = EventListener::new(&window(), "resize", move |_| measure());
        move || drop(listener)
    });
    *width
}
