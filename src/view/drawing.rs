//! Mounts the renderer's SVG trees.

use kernarg_render::describe::Label;
use kernarg_render::svg::{self, Node};
use yew::prelude::*;
use yew::virtual_dom::VTag;

pub fn mount(node: Node) -> Html {
    let mut tag = VTag::new(node.tag);
    for (name, value) in node.attributes {
        tag.add_attribute(name, value);
    }
    let text = (!node.text.is_empty()).then(|| Html::from(node.text));
    tag.add_children(text.into_iter().chain(node.children.into_iter().map(mount)));
    tag.into()
}

/// What stands before a part's name in a table.
pub fn swatch(label: &Label) -> Html {
    mount(svg::swatch(label.family(), label.role, 14.0))
}

pub fn shared_patterns() -> Html {
    html! { <svg class="patterns" aria-hidden="true">{ mount(svg::patterns()) }</svg> }
}
