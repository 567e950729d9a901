//! Controls that several views use.

use gloo::timers::callback::Timeout;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::icon::{self, icon};
use crate::browser;

#[derive(PartialEq, Properties)]
pub struct PickerProps {
    pub class: &'static str,
    /// The accessible name.
    pub name: AttrValue,
    /// Stands before the choice.
    #[prop_or_default]
    pub lead: Html,
    /// The choice as the closed control shows it.
    pub shown: AttrValue,
    /// The value and text of each option.
    pub options: Vec<(String, String)>,
    pub chosen: usize,
    pub on_choose: Callback<usize>,
}

/// A native `select`, laid invisibly over a button's face.
#[component]
pub fn Picker(props: &PickerProps) -> Html {
    let select = use_node_ref();
    let (element, chosen) = (select.clone(), props.chosen);
    // The `selected` attribute stops counting once the user has chosen.
    use_effect(move || {
        element
            .cast::<HtmlSelectElement>()
            .iter()
            .for_each(|select| select.set_selected_index(chosen as i32))
    });
    let onchange = props.on_choose.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize
    });
    html! {
        <span class={format!("picker {}-picker", props.class)}>
            <span class="lead" aria-hidden="true">{ props.lead.clone() }</span>
            <span class="choice" aria-hidden="true">{ &props.shown }</span>
            { icon(icon::CHEVRON) }
            <select ref={select} class={props.class} aria-label={&props.name} {onchange}>
                for (value, text) in &props.options {
                    <option value={value.clone()}>{ text }</option>
                }
            </select>
        </span>
    }
}

#[derive(PartialEq, Properties)]
pub struct CopyProps {
    pub class: &'static str,
    pub name: &'static str,
    /// Makes the text, once it is asked for.
    pub text: Callback<(), String>,
    #[prop_or(icon::COPY)]
    pub icon: &'static str,
    #[prop_or_default]
    pub shows_name: bool,
}

/// Copies a text and says so. Where the browser refuses, it offers the text to copy by hand.
#[component]
pub fn CopyButton(props: &CopyProps) -> Html {
    let copied = use_state(|| false);
    let (setter, text) = (copied.setter(), props.text.clone());
    let onclick = move |_| {
        let (setter, text) = (setter.clone(), text.emit(()));
        yew::platform::spawn_local(async move {
            if browser::copy(&text).await {
                setter.set(true);
                Timeout::new(1500, move || setter.set(false)).forget();
            } else {
                let _ = gloo::utils::window().prompt_with_message_and_default(
                    "The browser refused the clipboard. Copy this:",
                    &text,
                );
            }
        });
    };
    html! {
        <button type="button" class={props.class} aria-label={props.name} title={props.name} {onclick}>
            { icon(if *copied { icon::CHECK } else { props.icon }) }
            if props.shows_name { <span class="label">{ props.name }</span> }
            <span class="unseen" role="status">{ if *copied { "Copied" } else { "" } }</span>
        </button>
    }
}
