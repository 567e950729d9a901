use std::rc::Rc;

use kernarg_render::diff::Entry;
use kernarg_render::plain::{count, fit, fit_middle, thousands};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{Changes, CompareAction};
use crate::view::icon::{self, icon};

const PAGE: usize = 200;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub changes: Rc<Changes>,
    pub chosen: Option<usize>,
    pub act: Callback<CompareAction>,
}

#[component]
pub fn ChangeList(Props { changes, chosen, act }: &Props) -> Html {
    let (filter, shown) = (use_state(String::new), use_state(|| PAGE));
    let wanted = filter.to_lowercase();
    let entries = changes.report.entries.iter().enumerate();
    let matching: Vec<_> = entries
        .filter(|(_, entry)| wanted.is_empty() || entry.kernel.to_lowercase().contains(&wanted))
        .collect();
    let row = |&(index, entry): &(usize, &Entry)| {
        let targets = match &entry.targets[..] {
            [] => String::new(),
            [target] => fit(target, 20),
            targets => count(targets.len(), "target"),
        };
        html! {
            <button type="button" class="change" aria-current={(*chosen == Some(index)).to_string()}
                onclick={act.reform(move |_| CompareAction::Entry(index))}>
                <b title={fit(&entry.kernel, 600)}>{ fit_middle(&entry.kernel, 64) }</b>
                <span class="message">{ fit(&entry.message, 240) }</span>
                <span>
                    <span class={classes!("badge", entry.class.name())}>{ entry.class.name() }</span>
                    <span title={entry.targets.join(", ")}>{ targets }</span>
                </span>
            </button>
        }
    };
    let set_filter = filter.setter();
    let oninput = move |event: InputEvent| {
        set_filter.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    let (hidden, more) = (matching.len().saturating_sub(*shown), shown.clone());
    html! {
        <nav class="kernel-list changes" aria-label="Changes">
            <p class="summary">{ changes.report.summary() }</p>
            if !changes.report.entries.is_empty() {
                <label class="search">
                    { icon(icon::SEARCH) }
                    <input type="text" aria-label="Filter changes" placeholder="Filter by kernel"
                        spellcheck="false" {oninput} />
                </label>
            }
            <div class="kernel-scroll">
                { for matching.iter().take(*shown).map(row) }
                if hidden > 0 {
                    <button type="button" class="link" onclick={move |_| more.set(*more + PAGE)}>
                        { format!("Show more: {} left", thousands(hidden)) }
                    </button>
                }
            </div>
        </nav>
    }
}
