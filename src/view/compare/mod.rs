//! Two kernels side by side, and for two libraries the list of what changed.

mod change_list;
mod kernel_chooser;
mod pair;
mod pickers;
mod table;

use yew::prelude::*;

use super::deferred::Deferred;
use super::notices;
use crate::state::{Action, Comparing, Origin, State};
use change_list::ChangeList;
use pair::Pair;
pub use pickers::files;

pub fn compare(state: &State, comparing: Comparing, act: &Callback<Action>) -> Html {
    let act = act.reform(Action::Compare);
    let mut files: Vec<_> =
        comparing.panes.iter().filter_map(|pane| state.file(pane.file)).collect();
    let both = <[_; 2]>::try_from(&files[..]).ok().map(|files| files.map(Clone::clone));
    // The two sides of a link have the same notes.
    files.dedup_by(|a, b| {
        a.id == b.id || matches!([a.origin, b.origin], [Origin::Link, Origin::Link])
    });
    let notices: Html = files.into_iter().map(notices::problems).collect();
    let subjects = comparing.panes.map(|pane| state.subject_in(pane));
    let pickers = [0, 1].map(|side| pickers::of_pane(state, side, comparing.panes[side], &act));
    let is_open = state.list_is_open && state.lists_changes();
    html! {
        <div class={classes!("workspace", is_open.then_some("list-open"))}>
            if let Some((changes, files)) = state.changes().cloned().zip(both) {
                <ChangeList {changes} {files} chosen={comparing.entry} act={&act} />
            } else if let Some(reason) = state.refusal_to_compare() {
                <nav class="kernel-list changes" aria-label="Changes">
                    <p class="summary refused" role="alert">{ reason }</p>
                </nav>
            } else if state.lists_changes() {
                <nav class="kernel-list changes" aria-label="Changes" aria-busy="true">
                    <p class="summary">{ "Comparing every kernel…" }</p>
                </nav>
            }
            <Deferred>
                <Pair {subjects} {pickers} {notices} link={state.link()}
                    selected={comparing.selected} {act} />
            </Deferred>
        </div>
    }
}
