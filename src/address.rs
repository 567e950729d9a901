//! Keeps the address bar and the view in step, both ways.

use std::collections::HashMap;

use gloo::utils::window;
use kernarg_core::link::Link;
use wasm_bindgen::JsValue;

use crate::state::{Action, Place, Screen, State};

const REFERENCE: &str = "reference";

#[derive(Default)]
pub struct Address {
    /// What the address now stands for.
    shown: Place,
    /// With these, Back returns to a kernel in its open file, and not to a link's copy of it.
    visited: HashMap<String, Place>,
}

impl Address {
    pub fn is_behind(&self, state: &State) -> bool {
        self.shown != state.place()
    }

    /// Makes the address that of the view, in a new history entry or in the present one.
    pub fn follow(&mut self, state: &State, is_new_entry: bool) {
        self.shown = state.place();
        let next = match state.screen {
            Screen::Reference => REFERENCE.into(),
            _ => state.link().and_then(|link| link.fragment().ok()).unwrap_or_default(),
        };
        let present = fragment();
        if next != present
            && let Ok(history) = window().history()
        {
            let url = if next.is_empty() { base() } else { format!("{}#{next}", base()) };
            // A browser refuses when asked too often. The next change asks again.
            let _ = if is_new_entry {
                history.push_state_with_url(&JsValue::NULL, "", Some(&url))
            } else {
                history.replace_state_with_url(&JsValue::NULL, "", Some(&url))
            };
        }
        if !next.is_empty() {
            self.visited.insert(next, self.shown);
        }
    }

    /// Makes the view that of the address.
    pub fn lead(&mut self, state: &mut State) {
        let fragment = fragment();
        match fragment.as_str() {
            "" => state.apply(Action::Go(Screen::Start)),
            REFERENCE => state.apply(Action::Go(Screen::Reference)),
            _ if self.visited.get(&fragment).is_some_and(|&place| state.return_to(place)) => {}
            _ => state.open_link(&format!("#{fragment}")),
        }
        self.shown = state.place();
        if state.link().is_some() {
            self.visited.insert(fragment, self.shown);
        }
    }
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').into()
}

/// The page's own address.
pub fn base() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().into()
}

pub fn url(link: &Link) -> Result<String, String> {
    link.url(&base()).map_err(|error| error.to_string())
}
