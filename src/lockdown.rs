//! Makes "nothing leaves this browser" a rule that the browser enforces.
//!
//! A policy in a `<meta>` tag does not bind a worker loaded from a URL, but does bind one started
//! from a `blob:`. So the page fetches the worker's script first, then shuts the network for both.

use gloo::net::http::Request;
use gloo::utils::{document, head};
use yew::AttrValue;

use crate::browser;

const NO_NETWORK: &str = "default-src 'none'; connect-src 'none'; \
    script-src 'wasm-unsafe-eval'; worker-src blob:; style-src 'unsafe-inline'; img-src data:";

/// A worker's first message is the page's own compiled module, so it has nothing to fetch.
const WORKER_START: &str = "self.onmessage = (event) => initSync({ module: event.data });
    self.onmessageerror = () => { throw new Error('a message did not arrive') };";

/// Gives the URL to start workers from.
pub async fn close_network() -> Result<AttrValue, String> {
    let glue_url =
        document().get_element_by_id("boot").and_then(|boot| boot.get_attribute("data-glue"));
    let response = Request::get(&glue_url.ok_or("its script is missing")?)
        .send()
        .await
        .map_err(|error| error.to_string())?;
    if !response.ok() {
        return Err(format!("the server answered {} for its script", response.status()));
    }
    let glue = response.text().await.map_err(|error| error.to_string())?;

    let close = || {
        let policy = document().create_element("meta")?;
        policy.set_attribute("http-equiv", "Content-Security-Policy")?;
        policy.set_attribute("content", NO_NETWORK)?;
        head().append_child(&policy)?;
        browser::blob_url(&format!("{glue}\n{WORKER_START}"), "text/javascript")
    };
    close().map(AttrValue::from).map_err(|error| browser::describe(&error))
}
