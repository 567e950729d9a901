//! The table of a kernel's fields and gaps.

use std::rc::Rc;

use kernarg_core::{GapKind, Layout, PartKind};
use kernarg_render::diagram::Diagram;
use kernarg_render::plain::{count, fit, hex};
use kernarg_render::table::{self, TableRow};
use yew::prelude::*;

use super::controls::table_head;
use super::drawing::swatch;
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
    let what = |row: &TableRow| diagram.parts[row.parts.start].kind;
    let is_selected = |row: &TableRow| props.selected.is_some_and(|part| row.parts.contains(&part));
    let is_unlisted = |row: &TableRow| {
        matches!(what(row), PartKind::Gap(GapKind::Omitted(_) | GapKind::Reserved))
    };
    let mut rows = table::rows(&diagram);
    let omitted =
        rows.iter().filter(|row| matches!(what(row), PartKind::Gap(GapKind::Omitted(_)))).count();
    let has_unlisted = rows.iter().any(is_unlisted);
    rows.retain(|row| *shows_unlisted || !is_unlisted(row) || is_selected(row));

    let base = diagram.block.map_or(u32::MAX, |block| block.base);
    let is_explicit = |row: &TableRow| match what(row) {
        PartKind::Arg(index) => !props.layout.args[index].kind.is_implicit(),
        PartKind::Gap(_) => false,
    };
    let (explicit, implicit): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| row.offset < base || is_explicit(row));
    let explicit_bytes = match base.min(props.layout.extent()) {
        0 => "none".into(),
        end => format!("0 – {}", end - 1),
    };
    let draw = |row: &TableRow| table_row(&diagram, row, is_selected(row));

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
            "Escape" => return on_select.emit(None),
            _ => return,
        };
        event.prevent_default();
        on_select.emit(starts.get(next).or(starts.last()).copied());
    };
    let toggle = has_unlisted.then(|| unlisted_toggle(&shows_unlisted, omitted));
    html! {
        <div ref={scroller} class="table-scroll" tabindex="0" role="group"
            aria-label="Fields. Arrow keys select one." {onclick} {onkeydown}>
            <table class="fields">
                { table_head(&["Offset", "Size", "Name", "Type", "Kind"]) }
                <tbody>
                    { band("Explicit", Some(explicit_bytes.into())) }
                    { for explicit.into_iter().map(draw) }
                </tbody>
                if !implicit.is_empty() {
                    <tbody>
                        { band("Implicit", toggle) }
                        { for implicit.into_iter().map(draw) }
                    </tbody>
                }
            </table>
        </div>
    }
}

fn table_row(diagram: &Diagram, row: &TableRow, is_selected: bool) -> Html {
    let label = &diagram.labels[row.parts.start];
    let class = classes!(is_selected.then_some("selected"), label.role.is_none().then_some("gap"));
    let is_handle = label.role == Some(kernarg_core::abi::Role::Pointer)
        && !label.kind.ends_with("_buffer")
        && !label.kind.ends_with("_pointer");
    let family = match label.role {
        None if label.name == label.kind => "",
        _ if is_handle => &label.kind,
        _ => label.family(),
    };
    html! {
        <tr data-part={row.parts.start.to_string()} {class}>
            <td>{ hex(row.offset) }</td>
            <td>{ &row.size }</td>
            <td title={row.name.clone()}>{ swatch(label) }<b>{ &row.name }</b>{ row.axes }</td>
            <td title={label.type_name.clone()}>{ fit(&label.type_name, 200) }</td>
            <td title={label.kind.clone()}>{ family }</td>
        </tr>
    }
}

fn band(title: &'static str, aside: Option<Html>) -> Html {
    html! {
        <tr class="band">
            <th colspan="5" scope="rowgroup"><div><b>{ title }</b>{ aside }</div></th>
        </tr>
    }
}

fn unlisted_toggle(is_shown: &UseStateHandle<bool>, omitted: usize) -> Html {
    let toggle = is_shown.clone();
    html! {
        <button type="button" class="link quiet" onclick={move |_| toggle.set(!*toggle)}>
            { if **is_shown { "hide " } else { "show " } }
            { if omitted > 0 { count(omitted, "omitted slot") } else { "reserved bytes".into() } }
        </button>
    }
}
