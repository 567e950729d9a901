//! Controls that several views use.

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlSelectElement};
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

/// A picker among a few fixed values.
pub fn choice<T: Copy + PartialEq + 'static>(
    class: &'static str,
    name: &'static str,
    choices: &'static [(T, &'static str)],
    current: T,
    on_choose: &Callback<T>,
) -> Html {
    let chosen = choices.iter().position(|choice| choice.0 == current).unwrap_or_default();
    let options: Vec<_> =
        choices.iter().map(|(_, text)| (text.to_string(), text.to_string())).collect();
    html! {
        <Picker {class} {name} lead={html!(name)} shown={choices[chosen].1} {options} {chosen}
            on_choose={on_choose.reform(|index: usize| choices[index].0)} />
    }
}

#[derive(PartialEq, Properties)]
pub struct MenuProps {
    pub class: &'static str,
    /// The accessible name.
    pub name: AttrValue,
    pub face: Html,
    /// A click on anything here with `data-closes-menu` closes the menu.
    pub children: Html,
}

/// A button that opens a panel under it, until Escape or a click elsewhere.
#[component]
pub fn Menu(props: &MenuProps) -> Html {
    let (is_open, element, button) = (use_state_eq(|| false), use_node_ref(), use_node_ref());
    let setter = is_open.setter();
    use_effect_with(element.clone(), move |element| {
        let element = element.clone();
        let listener = EventListener::new(&window(), "pointerdown", move |event| {
            let target = event.target().and_then(|target| target.dyn_into().ok());
            if !element.get().is_some_and(|menu| menu.contains(target.as_ref())) {
                setter.set(false);
            }
        });
        move || drop(listener)
    });
    let (setter, to_focus) = (is_open.setter(), button.clone());
    let close = Callback::from(move |is_done: bool| {
        if is_done {
            setter.set(false);
            let _ = to_focus.cast::<HtmlElement>().map(|button| button.focus());
        }
    });
    let onkeydown = close.reform(|event: KeyboardEvent| event.key() == "Escape");
    let onclick = close
        .reform(|event: MouseEvent| browser::target_with(&event, "data-closes-menu").is_some());
    let toggle = is_open.clone();
    html! {
        <div ref={element} class={classes!("menu", props.class)} {onkeydown} {onclick}>
            <button ref={button} type="button" class="button" aria-label={&props.name}
                aria-expanded={is_open.to_string()} onclick={move |_| toggle.set(!*toggle)}>
                { props.face.clone() }{ icon(icon::CHEVRON) }
            </button>
            if *is_open { <div class="panel">{ props.children.clone() }</div> }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct CopyProps {
    pub class: &'static str,
    pub name: AttrValue,
    /// Makes the text once it is asked for, or says why there is none.
    pub text: Callback<(), Result<String, String>>,
    #[prop_or(icon::COPY)]
    pub icon: &'static str,
    #[prop_or_default]
    pub shows_name: bool,
    /// What to know of the text, shown once it is copied.
    #[prop_or_default]
    pub remark: &'static str,
}

/// Copies a text and says so. Where the browser refuses, it offers the text to copy by hand.
#[component]
pub fn CopyButton(props: &CopyProps) -> Html {
    let (outcome, timer) = (use_state(|| None::<Result<(), String>>), use_mut_ref(|| None));
    let refused = use_state(|| None::<AttrValue>);
    let (setter, offer, text) = (outcome.setter(), refused.setter(), props.text.clone());
    let onclick = move |_| {
        let (setter, offer, timer) = (setter.clone(), offer.clone(), timer.clone());
        let text = text.emit(());
        yew::platform::spawn_local(async move {
            if let Ok(text) = &text
                && !browser::copy(text).await
            {
                return offer.set(Some(text.clone().into()));
            }
            setter.set(Some(text.map(drop)));
            timer.replace(Some(Timeout::new(4000, move || setter.set(None))));
        });
    };
    let (status, is_seen) = match &*outcome {
        None => (String::new(), false),
        Some(Ok(())) => (format!("Copied. {}", props.remark), !props.remark.is_empty()),
        Some(Err(reason)) => (format!("Nothing was copied: {reason}."), true),
    };
    let title = [&props.name, props.remark].join("\n");
    html! {
        <>
            <button type="button" class={props.class} aria-label={&props.name}
                title={title.trim().to_owned()} {onclick}>
                { icon(if *outcome == Some(Ok(())) { icon::CHECK } else { props.icon }) }
                if props.shows_name { <span class="label">{ &props.name }</span> }
            </button>
            <span class={if is_seen { "toast" } else { "unseen" }} role="status">{ status }</span>
            if let Some(text) = (*refused).clone() {
                <CopyByHand {text} on_close={move |_| refused.set(None)} />
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct ByHandProps {
    text: AttrValue,
    on_close: Callback<Event>,
}

/// The browser's own prompt would join the lines of a struct, and cut a long text.
#[component]
fn CopyByHand(ByHandProps { text, on_close }: &ByHandProps) -> Html {
    let (dialog, field) = (use_node_ref(), use_node_ref());
    use_effect_with((dialog.clone(), field.clone()), |(dialog, field)| {
        let _ = dialog.cast::<web_sys::HtmlDialogElement>().map(|dialog| dialog.show_modal());
        field.cast::<web_sys::HtmlTextAreaElement>().iter().for_each(|field| field.select());
    });
    html! {
        <dialog ref={dialog} class="copy-by-hand" aria-label="Text to copy" onclose={on_close}>
            <p>{ "The browser refused the clipboard. Copy this:" }</p>
            <textarea ref={field} class="source" aria-label="Text to copy" readonly=true rows="12" value={text} />
            <form method="dialog"><button class="button">{ "Close" }</button></form>
        </dialog>
    }
}

pub fn table_head(titles: &[&'static str]) -> Html {
    html! { <thead><tr>for &title in titles { <th scope="col">{ title }</th> }</tr></thead> }
}
