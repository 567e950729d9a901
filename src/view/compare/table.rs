use kernarg_render::diff::Row;
use kernarg_render::svg;
use yew::prelude::*;

use crate::view::drawing::mount;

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
        let swatch = row.label.as_ref().map(|label| svg::swatch(label.family(), label.role, 14.0));
        let is_number = row.mark.starts_with(|c: char| c.is_ascii_digit());
        html! {
            <tr class={classes!(is_selected.then_some("selected"), field.map(|_| "field"))}
                onclick={field.map(|field| on_select.reform(move |_| field))}>
                <td><span class={classes!("mark", is_number.then_some("number"))}>{ &row.mark }</span>{ row.change }</td>
                <td title={row.name.clone()}>{ swatch.map(mount) }<b>{ &row.name }</b></td>
                <td>{ &row.old }</td>
                <td>{ &row.new }</td>
                <td>{ &row.in_block }</td>
            </tr>
        }
    };
    let titles = ["Change", "Field", "In A", "In B", "In the block"];
    html! {
        <div class="differences" tabindex="0" role="group" aria-label="Differences">
            <table>
                <thead><tr>for title in titles { <th scope="col">{ title }</th> }</tr></thead>
                <tbody>{ for rows.iter().map(draw) }</tbody>
            </table>
        </div>
    }
}
