//! The table of a comparison.

use kernarg_render::diff::Row;
use yew::prelude::*;

use crate::view::controls::table_head;
use crate::view::drawing::swatch;

/// `selected` holds the selected argument of each side. `on_select` takes a side and an argument.
pub fn table(
    rows: &[Row],
    selected: [Option<usize>; 2],
    on_select: &Callback<(usize, usize)>,
) -> Html {
    let draw = |row: &Row| {
        let args = [row.old_arg, row.new_arg];
        let is_selected =
            args.iter().zip(selected).any(|(arg, wanted)| arg.is_some() && *arg == wanted);
        let field = (0..2).find_map(|side| Some((side, args[side]?)));
        let is_number = row.mark.starts_with(|c: char| c.is_ascii_digit());
        let mark = classes!("mark", is_number.then_some("number"));
        html! {
            <tr class={classes!(is_selected.then_some("selected"), field.map(|_| "field"))}
                onclick={field.map(|field| on_select.reform(move |_| field))}>
                <td><span class={mark}>{ &row.mark }</span>{ row.change }</td>
                <td title={row.name.clone()}>
                    { row.label.as_ref().map(swatch) }<b>{ &row.name }</b>
                </td>
                <td>{ &row.old }</td>
                <td>{ &row.new }</td>
                <td>{ &row.in_block }</td>
            </tr>
        }
    };
    html! {
        <div class="differences" tabindex="0" role="group" aria-label="Differences">
            <table>
                { table_head(&["Change", "Field", "In A", "In B", "In the block"]) }
                <tbody>{ for rows.iter().map(draw) }</tbody>
            </table>
        </div>
    }
}
