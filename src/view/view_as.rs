//! The switch between v4 and v5.

use kernarg_core::Layout;
use kernarg_core::abi::Abi;
use yew::prelude::*;

/// Switches between a kernel's own implicit block and its projection to the other. A link to a
/// projection does not hold the real layout, so it has no switch.
pub fn view_as(shown: &Layout, projection: Option<Abi>, on_choose: &Callback<Option<Abi>>) -> Html {
    if projection.is_none() && shown.projected_from.is_some() {
        return Html::default();
    }
    let own = projection.map_or(shown.abi(), Abi::other);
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
