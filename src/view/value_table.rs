//! The table of a launch's values.

use kernarg_core::{Layout, PartKind};
use kernarg_render::describe;
use kernarg_render::plain::{hex, safe};
use yew::prelude::*;

use super::controls::table_head;
use super::drawing::swatch;

/// A row for each argument that `value_of` gives a value.
pub fn value_table(
    layout: &Layout,
    selected: Option<usize>,
    on_select: &Callback<Option<usize>>,
    value_of: &dyn Fn(usize) -> Option<String>,
) -> Html {
    let labels = describe::arg_labels(layout);
    let row = |(index, part): (usize, kernarg_core::Part)| {
        let PartKind::Arg(arg) = part.kind else { return None };
        let (label, value) = (&labels[arg], safe(&value_of(arg)?).into_owned());
        Some(html! {
            <tr data-part={index.to_string()} onclick={on_select.reform(move |_| Some(index))}
                class={classes!((selected == Some(index)).then_some("selected"))}>
                <td>{ hex(part.offset) }</td>
                <td>{ swatch(label) }<b>{ &label.name }</b></td>
                <td title={value.clone()}>{ value }</td>
            </tr>
        })
    };
    html! {
        <table class="fields values">
            { table_head(&["Offset", "Field", "Value"]) }
            <tbody>{ for layout.parts().into_iter().enumerate().filter_map(row) }</tbody>
        </table>
    }
}
