//! Keeps the address bar, the history and the view in step, both ways.

use gloo::utils::{document, window};
use kernarg_core::link::Link;
use wasm_bindgen::JsValue;

use crate::state::{Action, Screen, State, View};

const REFERENCE: &str = "reference";

pub struct Address {
    /// The view of each history entry that this page made, with its fragment. With these, Back
    /// returns to a kernel in its open file, and not to a link's copy of it.
    entries: Vec<(String, View)>,
    current: usize,
    /// Tells our entries from those made before a reload.
    visit: String,
}

impl Address {
    /// Makes the view that of the address.
    pub fn start(state: &mut State) -> Self {
        let mut address =
            Self { entries: Vec::new(), current: 0, visit: js_sys::Math::random().to_string() };
        address.lead(state);
        address
    }

    pub fn is_behind(&self, state: &State) -> bool {
        self.entries[self.current].1 != state.view
    }

    /// Makes the address that of the view. Only a `step` to another place makes a new entry.
    pub fn follow(&mut self, state: &State, is_step: bool) {
        let fragment = match state.view.screen {
            Screen::Reference => REFERENCE.into(),
            _ => state.link().and_then(|link| link.fragment().ok()).unwrap_or_default(),
        };
        let is_new = is_step && state.view.is_another_place(&self.entries[self.current].1);
        self.record(state, fragment, is_new);
    }

    fn record(&mut self, state: &State, next: String, is_new: bool) {
        let url = if next.is_empty() { base() } else { format!("{}#{next}", base()) };
        let is_written =
            !is_new && next == fragment() && self.entry_in_browser() == Some(self.current);
        if is_new {
            self.current = self.entries.len();
        }
        self.entries.resize_with(self.entries.len().max(self.current + 1), Default::default);
        self.entries[self.current] = (next, state.view.clone());
        if let (false, Ok(history)) = (is_written, window().history()) {
            let mark = JsValue::from(format!("{} {}", self.visit, self.current));
            // A browser refuses when asked too often. The next change asks again.
            let _ = if is_new {
                history.push_state_with_url(&mark, "", Some(&url))
            } else {
                history.replace_state_with_url(&mark, "", Some(&url))
            };
        }
        document().set_title(&state.title());
    }

    fn entry_in_browser(&self) -> Option<usize> {
        let mark = window().history().ok()?.state().ok()?.as_string()?;
        mark.strip_prefix(&self.visit)?.trim().parse().ok().filter(|&place: &usize| {
            self.entries.get(place).is_some_and(|(own, _)| *own == fragment())
        })
    }

    /// After Back, Forward or a typed address.
    pub fn lead(&mut self, state: &mut State) {
        let known = self.entry_in_browser();
        self.current = known.unwrap_or(self.entries.len());
        // An entry for a link that did not open has only its fragment to go by.
        let is_view = |&place: &usize| self.entries[place].1.screen != Screen::Start;
        if !known
            .filter(is_view)
            .is_some_and(|place| state.return_to(self.entries[place].1.clone()))
        {
            state.failures.clear();
            state.apply(match &*fragment() {
                "" => Action::Go(Screen::Start),
                REFERENCE => Action::Go(Screen::Reference),
                link => Action::OpenLink(format!("#{link}")),
            });
        }
        self.record(state, fragment(), false);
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
