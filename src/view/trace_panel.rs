//! A trace's launches, and what one of them sent.

use kernarg_core::check::{Code, Severity};
use kernarg_core::trace::Launch;
use kernarg_render::plain::{safe, thousands};
use kernarg_render::values::UNKNOWN;
use kernarg_render::{describe, trace as words};
use yew::prelude::*;

use super::controls::Picker;
use super::dump_panel::read_values;
use super::findings::finding;
use crate::browser;
use crate::state::{Action, FileRef, Reading, Subject, TraceAction, Traced};
use crate::worker::protocol::{LaunchQuery, WithFindings};

pub struct Shown<'a> {
    pub subject: &'a Subject,
    pub launch: Option<(&'a Launch, &'a Reading)>,
    pub is_in_link: bool,
    pub selected: Option<usize>,
}

pub fn trace_panel(file: &FileRef, traced: &Traced, shown: Shown, act: &Callback<Action>) -> Html {
    let on_trace = act.reform(Action::Trace);
    let unplaced = traced.groups.iter().filter(|group| group.launch.is_none());
    let details = |(launch, reading): (&Launch, &Reading)| {
        let pinned = traced.pinned.as_deref();
        let pins = pinned.is_none();
        html! {
            <>
                <p class="footnote caption">
                    { format!("This is {}. ", words::caption(launch)) }
                    <button type="button" class="link pin" onclick={on_trace.reform(move |_| TraceAction::Pin(pins))}>
                        { pinned.map_or("Pin it, to set another beside it".into(), |it| format!("Unpin launch {}", it.number)) }
                    </button>
                </p>
                { pinned.filter(|it| it.number != launch.number).and_then(|it| side_by_side(file, [it, launch])) }
                { read_values(shown.subject, reading, shown.is_in_link, shown.selected, act) }
                <ul class="pointers" aria-label="Where each pointer leads">
                    for (_, name, place) in words::pointers(launch, &shown.subject.layout) { <li><b>{ name }</b>{ ": " }{ place }</li> }
                </ul>
                if !launch.stacks.is_empty() {
                    <pre class="stacks">{ Vec::from_iter(launch.stacks.iter().map(|line| safe(line))).join("\n") }</pre>
                }
            </>
        }
    };
    html! {
        <div class="host dump trace table-scroll" tabindex="0" role="group" aria-label="Launches">
            { filters(traced, &on_trace) }
            { list(file, traced, shown.launch.map(|(launch, _)| launch.number), &on_trace) }
            <div>
                for group in unplaced { { finding(&shown.subject.kernel(), &group.finding, &Callback::noop()) } }
                { shown.launch.map(details) }
            </div>
        </div>
    }
}

fn filters(traced: &Traced, act: &Callback<TraceAction>) -> Html {
    let codes =
        Code::all().filter(|&code| traced.groups.iter().any(|group| group.finding.code == code));
    let mut choices =
        vec![(WithFindings::AnyOrNone, "all"), (WithFindings::Faults, "errors, warnings")];
    choices.extend(codes.map(|code| (WithFindings::Only(code), code.name())));
    let chosen = choices.iter().position(|(own, _)| *own == traced.findings).unwrap_or(0);
    let options: Vec<_> =
        choices.iter().map(|&(_, name)| (name.to_owned(), name.to_owned())).collect();
    let go_to = act.filter_reform(|event| {
        browser::typed(event).trim().replace(',', "").parse().ok().map(TraceAction::Show)
    });
    html! {
        <div class="launch-filters">
            <Picker class="with-findings" name="Launches to list" lead={html!("Show")} shown={choices[chosen].1} {options} {chosen}
                on_choose={act.reform(move |index: usize| TraceAction::Findings(choices[index].0))} />
            <label>
                <input type="checkbox" class="one-kernel" checked={traced.is_of_one_kernel} onchange={act.reform(|_| TraceAction::ToggleOneKernel)} />
                { "This kernel" }
            </label>
            <input type="text" class="go-to" inputmode="numeric" aria-label="Go to launch" placeholder="Number" oninput={move |event| { go_to.emit(event); }} />
        </div>
    }
}

fn list(file: &FileRef, traced: &Traced, shown: Option<u64>, act: &Callback<TraceAction>) -> Html {
    let (page, catalog) = (&traced.page, file.catalog.borrow());
    let row = |&(number, kernel, code): &(u64, Option<usize>, Option<Code>)| {
        let badge = |code: Code| html! { <span class={classes!("badge", (code.severity() > Severity::Note).then(|| format!("{}s", code.severity().name())))}>{ code.name() }</span> };
        html! {
            <button type="button" class="traced" aria-current={(shown == Some(number)).to_string()} onclick={act.reform(move |_| TraceAction::Show(number))}>
                <span class="number">{ number }</span>
                <b class="name">{ kernel.map_or_else(|| words::name(None, 0), |kernel| catalog.short_name(kernel)) }</b>
                { code.map(badge) }
            </button>
        }
    };
    let (start, last) =
        (page.query.start, page.matches.saturating_sub(1) / LaunchQuery::PAGE * LaunchQuery::PAGE);
    let step = |name: &'static str, to: usize| {
        html! {
            <button type="button" class={classes!("link", name.to_lowercase())} disabled={to == start} onclick={act.reform(move |_| TraceAction::Start(to))}>{ name }</button>
        }
    };
    html! {
        <>
            <div class="launch-list" role="group" aria-label="Listed launches">{ for page.rows.iter().map(row) }</div>
            <p class="footnote pages">
                <span role="status">{ match page.matches {
                    0 => "No launch matches".into(),
                    all => format!("{}–{} of {}", thousands(start + 1), thousands(start + page.rows.len()), thousands(all)),
                } }</span>
                if last > 0 {
                    { step("First", 0) }{ step("Earlier", start.saturating_sub(LaunchQuery::PAGE)) }
                    { step("Later", last.min(start + LaunchQuery::PAGE)) }{ step("Last", last) }
                }
            </p>
        </>
    }
}

/// Fields pair by name, so the two may be of different kernels.
fn side_by_side(file: &FileRef, launches: [&Launch; 2]) -> Option<Html> {
    let mut rows = indexmap::IndexMap::<String, [String; 2]>::new();
    for (side, launch) in launches.into_iter().enumerate() {
        let catalog = file.catalog.borrow();
        let kernel = catalog.subject(launch.kernel?).kernel();
        let values = launch
            .decoded(&kernel)
            .values()
            .into_iter()
            .map(|value| value.unwrap_or(UNKNOWN.into()));
        let fields =
            describe::arg_labels(&kernel.layout).into_iter().map(|label| label.name).zip(values);
        let own = [
            ("kernel".into(), catalog.short_name(launch.kernel?)),
            ("packet".into(), words::shape(launch)),
        ];
        own.into_iter()
            .chain(fields)
            .for_each(|(name, value)| rows.entry(name).or_default()[side] = safe(&value).into());
    }
    Some(html! {
        <table class="side-by-side">
            <thead><tr><th scope="col">{ "Field" }</th>for launch in launches { <th scope="col">{ format!("Launch {}", launch.number) }</th> }</tr></thead>
            <tbody>
                for (name, [pinned, shown]) in rows {
                    <tr class={classes!((pinned != shown).then_some("differs"))}><th scope="row">{ name }</th><td>{ pinned }</td><td>{ shown }</td></tr>
                }
            </tbody>
        </table>
    })
}
