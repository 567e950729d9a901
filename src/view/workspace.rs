//! The kernel list, beside the kernel in view.

use kernarg_core::Layout;
use yew::prelude::*;

use super::deferred::Deferred;
use super::inspect::Inspect;
use super::kernel_list::KernelList;
use super::notices::{no_kernels, problems};
use super::view_as::view_as;
use crate::state::{Action, State};

/// While workers have the processor, a diagram for each keystroke would hold up the next.
const TYPING_PAUSE_MILLISECONDS: u32 = 200;

pub fn workspace(state: &State, act: &Callback<Action>) -> Html {
    let notices = state.file_in_view().map(problems).unwrap_or_default();
    let view_as = |shown: &Layout| view_as(shown, state.projection(), &act.reform(Action::Project));
    let of_file = &state.view.of_file;
    let progress = state.search_progress();
    let patience = if progress.is_some() { TYPING_PAUSE_MILLISECONDS } else { 0 };
    let trace = state.file_in_view().filter(|file| file.traced.borrow().is_some()).cloned();
    html! {
        <div class={classes!("workspace", state.list_is_open.then_some("list-open"))}>
            <KernelList listed={state.listed.clone()} filter={&state.filter} sort={state.sort}
                only={state.only} selected={state.view.kernel()} {progress} {act} />
            if let Some(subject) = state.subject() {
                <Deferred typed={&state.filter} {patience}>
                    <Inspect view_as={view_as(&subject.layout)} {subject}
                        part={of_file.part} panel={of_file.panel} host={state.host.clone()}
                        host_comparison={state.host_comparison()}
                        launch_form={state.launch_form.clone()}
                        values={of_file.values.clone()} reading={state.reading()} {trace}
                        links_values={state.links_values()} metadata={state.metadata()}
                        {notices} {act} />
                </Deferred>
            } else if let Some(file) = state.file_in_view() {
                <main class="no-kernels">{ no_kernels(file) }{ notices }</main>
            }
        </div>
    }
}
