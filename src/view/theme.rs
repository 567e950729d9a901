//! Light or dark: the system's choice, until the user makes one.

use gloo::storage::{LocalStorage, Storage};
use gloo::utils::{document_element, window};

const KEY: &str = "kernarg-theme";

/// A browser can refuse storage. The theme then lasts for this visit.
fn has_storage() -> bool {
    matches!(window().local_storage(), Ok(Some(_)))
}

fn apply(theme: &str) {
    let _ = document_element().set_attribute("data-theme", theme);
}

pub fn restore() {
    if let Some(Ok(theme)) = has_storage().then(|| LocalStorage::get::<String>(KEY)) {
        apply(&theme);
    }
}

pub fn toggle() {
    let system_is_dark = || {
        window()
            .match_media("(prefers-color-scheme: dark)")
            .ok()
            .flatten()
            .is_some_and(|query| query.matches())
    };
    let is_dark = document_element()
        .get_attribute("data-theme")
        .map_or_else(system_is_dark, |theme| theme == "dark");
    let theme = if is_dark { "light" } else { "dark" };
    apply(theme);
    if has_storage() {
        let _ = LocalStorage::set(KEY, theme);
    }
}
