//! Progress, and what went wrong.

use kernarg_render::diagram::Diagram;
use kernarg_render::plain::{count, safe, thousands};
use kernarg_render::{diagram, remarks};
use yew::prelude::*;

use super::icon::{self, icon};
use crate::state::{Action, FileRef, State, Subject};

const MOST_PROBLEMS_SHOWN: usize = 100;

pub fn progress(state: &State, act: &Callback<Action>) -> Html {
    let Some((file, read_to)) =
        state.files.iter().find_map(|file| Some((file, file.progress.get()?)))
    else {
        return Html::default();
    };
    let (id, percent) = (file.id, read_to * 100 / file.size.max(1));
    let found = count(file.catalog.borrow().kernels.len(), "kernel");
    html! {
        <section class="progress" aria-label="Progress">
            <div role="progressbar" aria-label={format!("Reading {}", file.name)}
                aria-valuenow={percent.to_string()}>
                <div style={format!("width: {percent}%")} />
            </div>
            <span>{ format!("Reading {} · {found}", file.name) }</span>
            <button type="button" class="button"
                onclick={act.reform(move |_| Action::StopReading(id))}>
                { "Stop" }
            </button>
        </section>
    }
}

pub fn failures(state: &State, act: &Callback<Action>) -> Html {
    html! {
        <section class="failures" aria-label="Messages">
            if let Some(next) = state.awaited_binary() {
                <div class="notice" role="alert">{ icon(icon::NOTE) }<p>{ next }</p></div>
            }
            for (index, (name, reason)) in state.failures.iter().enumerate() {
                <div class="notice" role="alert">
                    { icon(icon::WARNING) }
                    <p><b>{ name }</b>{ format!(": {reason}.") }</p>
                    <button type="button" class="plain square" aria-label="Dismiss"
                        onclick={act.reform(move |_| Action::DismissFailure(index))}>
                        { icon(icon::CLOSE) }
                    </button>
                </div>
            }
        </section>
    }
}

/// What of a readable file could not be shown.
pub fn problems(file: &FileRef) -> Html {
    let (catalog, notes) = (file.catalog.borrow(), file.notes.borrow());
    let problems: Vec<_> = catalog.problems().collect();
    let damaged = problems.iter().filter(|(is_damage, _)| *is_damage).count();
    let counts = [(damaged, "damaged or unread"), (problems.len() - damaged, "with no layouts")];
    let summary = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, state)| format!("{} {state}", count(*number, "code object")));
    let summary: Vec<_> = summary.collect();
    let hidden = problems.len().saturating_sub(MOST_PROBLEMS_SHOWN);
    html! {
        <>
            if !problems.is_empty() {
                <details class={classes!("problems", (damaged == 0).then_some("mild"))}
                    open={damaged > 0 && problems.len() <= 3}>
                    <summary>{ format!("{}: {}", file.name, summary.join(", ")) }</summary>
                    <ul>
                        for (_, problem) in problems.iter().take(MOST_PROBLEMS_SHOWN) {
                            <li>{ problem }</li>
                        }
                        if hidden > 0 {
                            <li>{ format!("And {} more.", thousands(hidden)) }</li>
                        }
                    </ul>
                </details>
            }
            for note in notes.iter() {
                <p class="problems">{ format!("{}: {}.", file.name, safe(note.trim_end_matches('.'))) }</p>
            }
        </>
    }
}

/// What a reader must know to trust a diagram.
pub fn remarks(subject: &Subject) -> Html {
    let remark = |text: String| html! { <p class="remark">{ icon(icon::NOTE) }{ text }</p> };
    html! {
        <>
            if let Some(found) = subject.report() {
                <p class="device-report">{ remarks::device_report(found, &subject.layout) }</p>
            }
            { for diagram::remarks(&Diagram::new(&subject.layout)).into_iter().map(remark) }
        </>
    }
}

pub fn no_kernels(file: &FileRef) -> Html {
    let catalog = file.catalog.borrow();
    let targets: Vec<_> = catalog.targets.keys().map(|target| safe(target)).collect();
    let (objects, targets) = (count(catalog.objects.len(), "code object"), targets.join(", "));
    html! {
        <>
            <h1>{ "No kernels" }</h1>
            <p>
                { format!("{} has {objects} ({targets}), and none describes a kernel.", file.name) }
            </p>
            <p>{ "Some libraries compile their kernels at run time, or keep them in separate .co \
                  and .hsaco files. Open those." }</p>
        </>
    }
}
