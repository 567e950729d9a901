use kernarg_core::abi::Abi;
use yew::prelude::*;

/// Switches between a kernel's `own` implicit block and its projection to the other.
pub fn view_as(own: Abi, projection: Option<Abi>, on_choose: &Callback<Option<Abi>>) -> Html {
    let button = |abi: Abi| {
        let name = format!("v{}", abi.version());
        html! {
            <button type="button" aria-label={format!("View as {name}")}
                aria-pressed={(projection.unwrap_or(own) == abi).to_string()}
                onclick={on_choose.reform(move |_| (abi != own).then_some(abi))}>
                { name }
            </button>
        }
    };
    html! {
        <span class="view-as">
            <span aria-hidden="true">{ "View as" }</span>
            <span class="segments">{ for [Abi::V4, Abi::V5].map(button) }</span>
        </span>
    }
}
