//! The key to a diagram's colours and patterns.

use kernarg_core::abi::Role;
use kernarg_render::svg;
use yew::prelude::*;

use super::drawing::mount;

fn entry(family: &str, role: Option<Role>, text: &str) -> Html {
    html! { <span class="entry">{ mount(svg::swatch(family, role, 20.0)) }{ text }</span> }
}

pub fn role(role: Role) -> Html {
    entry(role.name(), Some(role), role.name())
}

pub fn gap(kind: &str) -> Html {
    entry(kind, None, kind)
}

pub fn preload() -> Html {
    html! { <span class="entry"><span class="preload-key">{ "s2" }</span>{ "preloaded" }</span> }
}

pub fn legend() -> Html {
    html! {
        <div class="legend">
            <div><b>{ "Explicit" }</b>{ role(Role::Pointer) }{ role(Role::Value) }</div>
            <div>
                <b>{ "Implicit" }</b>{ role(Role::Geometry) }{ role(Role::Offsets) }
                { role(Role::Services) }
            </div>
            <div>
                <b>{ "Unused" }</b>{ gap("padding") }{ gap("reserved") }{ gap("undescribed") }
            </div>
            <div>
                <b>{ "Marks" }</b>{ entry("omitted", None, "omitted slot") }{ preload() }
                <span class="entry"><span class="loaded-key" />{ "loaded" }</span>
            </div>
        </div>
    }
}
