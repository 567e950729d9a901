use std::rc::Rc;

use kernarg_core::{GapKind, Layout, What};
use kernarg_render::diagram::Diagram;
use kernarg_render::plain::{count, hex};
use kernarg_render::svg;
use kernarg_render::table::{self, TableRow};
use yew::prelude::*;

use super::drawing::mount;
use crate::browser;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub layout: Rc<Layout>,
    pub selected: Option<usize>,
    pub on_select: Callback<Option<usize>>,
}

#[component]
pub fn FieldTable(props: &Props) -> Html {
    let shows_unlisted = use_state(|| false);
    let scroller = use_node_ref();
    let element = scroller.clone();
    use_effect_with(props.selected, move |_| browser::reveal(&element, ".selected"));

    let diagram = Diagram::new(&props.layout);
    let what = |row: &TableRow| diagram.parts[row.parts.start].what;
    let is_selected = |row: &TableRow| props.selected.is_some_and(|part| row.parts.contains(&part));
    let is_unlisted =
        |row: &TableRow| matches!(what(row), What::Gap(GapKind::Omitted(_) | GapKind::Reserved));
    let mut rows = table::rows(&diagram);
    let omitted =
        rows.iter().filter(|row| matches!(what(row), What::Gap(GapKind::Omitted(_)))).count();
    let has_unlisted = rows.iter().any(is_unlisted);
    rows.retain(|row| *shows_unlisted || !is_unlisted(row) || is_selected(row));

    let base = diagram.block.map_or(u32::MAX, |block| block.base);
    let is_explicit = |row: &TableRow| matches!(what(row), What::Arg(index) if !props.layout.args[index].kind.is_implicit());
    let (explicit, implicit): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| row.offset < base || is_explicit(row));
    let explicit_end = base.min(props.layout.extent());

    let draw = |row: &TableRow| {
        let label = &diagram.labels[row.parts.start];
        html! {
            <tr data-part={row.parts.start.to_string()} class={classes!(is_selected(row).then_some("selected"), label.role.is_none().then_some("gap"))}>
                <td>{ hex(row.offset) }</td>
                <td>{ &row.size }</td>
                <td title={row.name.clone()}>{ mount(svg::swatch(label.family(), label.role, 14.0)) }<b>{ &row.name }</b>{ row.axes }</td>
                <td title={label.type_name.clone()}>{ &label.type_name }</td>
                <td title={label.kind.clone()}>{ if label.name == label.kind { "" } else { label.family() } }</td>
            </tr>
        }
    };

    let onclick = props.on_select.clone();
    let onclick = move |event: MouseEvent| {
        if let Some(row) = browser::target_with(&event, "data-part") {
            onclick.emit(browser::attribute(&row, "data-part"));
        }
    };
    let (starts, on_select) =
        (rows.iter().map(|row| row.parts.start).collect::<Vec<_>>(), props.on_select.clone());
    let place = rows.iter().position(is_selected);
    let onkeydown = move |event: KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowDown" => place.map_or(0, |place| place + 1),
            "ArrowUp" => place.unwrap_or(0).saturating_sub(1),
            _ => return,
        };
        event.prevent_default();
        on_select.emit(starts.get(next).or(starts.last()).copied());
    };
    let toggle = shows_unlisted.clone();
    html! {
        <div ref={scroller} class="table-scroll" tabindex="0" role="group" aria-label="Fields. Arrow keys select one." {onclick} {onkeydown}>
            <table class="fields">
                <thead><tr>for title in ["Offset", "Size", "Name", "Type", "Kind"] { <th scope="col">{ title }</th> }</tr></thead>
                <tbody>
                    <tr class="band"><th colspan="5" scope="rowgroup"><div>
                        <b>{ "Explicit" }</b>{ if explicit_end == 0 { "none".into() } else { format!("0 – {}", explicit_end - 1) } }
                    </div></th></tr>
                    { for explicit.into_iter().map(draw) }
                </tbody>
                if !implicit.is_empty() {
                    <tbody>
                        <tr class="band"><th colspan="5" scope="rowgroup"><div>
                            <b>{ "Implicit" }</b>
                            if has_unlisted {
                                <button type="button" class="link quiet" onclick={move |_| toggle.set(!*toggle)}>
                                    { if *shows_unlisted { "hide " } else { "show " } }
                                    { if omitted > 0 { count(omitted, "omitted slot") } else { "reserved bytes".into() } }
                                </button>
                            }
                        </div></th></tr>
                        { for implicit.into_iter().map(draw) }
                    </tbody>
                }
            </table>
        </div>
    }
}
