//! The card that explains the selected field.

use kernarg_core::Layout;
use kernarg_render::{describe, svg};
use yew::prelude::*;

use super::drawing::mount;
use super::icon::{self, icon};

/// Explains the part at index `selected`. `loaded` says whether the code loads it.
pub fn card(
    layout: &Layout,
    selected: Option<usize>,
    loaded: Option<String>,
    on_close: &Callback<()>,
) -> Html {
    let parts = layout.parts();
    let Some(part) = selected.and_then(|index| parts.get(index)) else {
        return html! {
            <section class="card idle" aria-label="Selected field" aria-live="polite">
                <p>{ "Select a field or a gap to see what it holds." }</p>
            </section>
        };
    };
    let label = describe::labels(layout, &[*part]).remove(0);
    let mut explanation = describe::explain(layout, part, &label);
    explanation.facts.extend(loaded.map(|loaded| ("In the code".into(), loaded)));
    html! {
        <section class="card" aria-label="Selected field" aria-live="polite" tabindex="0">
            <button type="button" class="plain square close-card" aria-label="Close"
                onclick={on_close.reform(|_| ())}>
                { icon(icon::CLOSE) }
            </button>
            <h2>{ mount(svg::swatch(label.family(), label.role, 20.0)) }{ explanation.title }</h2>
            <p>{ explanation.about }</p>
            <dl>for (name, value) in explanation.facts { <dt>{ name }</dt><dd>{ value }</dd> }</dl>
        </section>
    }
}
