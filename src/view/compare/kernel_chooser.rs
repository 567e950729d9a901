//! Picks one of a target's kernels, which can be too many for a `select`.

use kernarg_render::plain::{fit_middle, thousands};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlInputElement};
use yew::prelude::*;

use crate::browser;
use crate::state::FileRef;
use crate::view::icon::{self, icon};
use crate::view::kernel_row::kernel_row;

const MOST_SHOWN: usize = 50;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub file: FileRef,
    pub target: Option<usize>,
    pub on_choose: Callback<usize>,
}

#[component]
pub fn KernelChooser(Props { file, target, on_choose }: &Props) -> Html {
    let (filter, input) = (use_state(String::new), use_node_ref());
    use_effect_with(input.clone(), |input| {
        let _ = input.cast::<HtmlInputElement>().map(|input| input.focus());
    });
    let list = use_node_ref();
    let catalog = file.catalog.borrow();
    let matching = catalog.names_matching(&filter);
    let kernels: Vec<_> = (catalog.kernels_for(*target))
        .filter(|&kernel| matching[catalog.kernels[kernel].name])
        .collect();
    let row = |&kernel: &usize| {
        html! {
            <button type="button" class="kernel" data-closes-menu=""
                onclick={on_choose.reform(move |_| kernel)}>
                { kernel_row(&catalog, kernel, target.is_none()) }
            </button>
        }
    };
    let hidden = kernels.len().saturating_sub(MOST_SHOWN);
    let (is_single, box_of_list) = (kernels.len() == 1, list.clone());
    let onkeydown = move |event: KeyboardEvent| {
        let only = box_of_list
            .cast::<Element>()
            .and_then(|list| list.first_element_child())
            .filter(|_| is_single && event.key() == "Enter");
        if let Some(only) = only {
            event.prevent_default();
            only.unchecked_into::<HtmlElement>().click();
        }
    };
    let setter = filter.setter();
    let oninput = move |event| setter.set(browser::typed(event));
    html! {
        <>
            <label class="search">
                { icon(icon::SEARCH) }
                <input ref={input} type="text" aria-label="Filter kernels" spellcheck="false"
                    placeholder={format!("Filter {}", fit_middle(&file.name, 24))} {oninput}
                    {onkeydown} />
            </label>
            <div ref={list} class="kernel-scroll">
                { for kernels.iter().take(MOST_SHOWN).map(row) }
            </div>
            if hidden > 0 {
                <p>{ format!("And {} more. Type to narrow.", thousands(hidden)) }</p>
            } else if kernels.is_empty() {
                <p>{ "No kernel matches." }</p>
            }
        </>
    }
}
