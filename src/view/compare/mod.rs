//! Two kernels side by side, and for two libraries the list of what changed.

mod change_list;
mod kernel_chooser;
mod pair;
mod pickers;
mod table;

use yew::prelude::*;

use super::notices;
use crate::state::{Action, Comparing, State};
use change_list::ChangeList;
use pair::Pair;
pub use pickers::files;

pub fn compare(state: &State, comparing: Comparing, act: &Callback<Action>) -> Html {
    let act = act.reform(Action::Compare);
    let mut files: Vec<_> =
        comparing.panes.iter().filter_map(|pane| state.file(pane.file)).collect();
    files.dedup_by(|a, b| a.id == b.id || a.is_link && b.is_link);
    let notices: Html = files.into_iter().map(notices::problems).collect();
    let subjects = comparing.panes.map(|pane| state.subject_in(pane));
    let pickers = [0, 1].map(|side| pickers::of_pane(state, side, comparing.panes[side], &act));
    let is_open = state.list_is_open && state.changes.is_some();
    html! {
        <div class={classes!("workspace", is_open.then_some("list-open"))}>
            if let Some(changes) = state.changes.clone() {
                <ChangeList {changes} chosen={comparing.entry} act={&act} />
            }
            <Pair {subjects} {pickers} {notices} link={state.link()} selected={comparing.selected}
                {act} />
        </div>
    }
}
