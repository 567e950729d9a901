//! Takes a dump or a HIP log, whose values then stand in the diagram.

use kernarg_core::check::Code;
use kernarg_core::hip_log::Log;
use kernarg_render::hip_log;
use kernarg_render::plain::{fit_middle, safe, thousands};
use kernarg_render::values::{self, UNKNOWN};
use yew::prelude::*;

use super::controls::Picker;
use super::findings::finding;
use super::source_box::source_box;
use super::value_table::value_table;
use crate::browser;
use crate::state::{Action, Candidate, Reading, Subject, Values, ValuesAction};

pub fn dump_panel(
    subject: &Subject,
    values: &Values,
    reading: Option<&Result<Reading, String>>,
    is_in_link: bool,
    selected: Option<usize>,
    act: &Callback<Action>,
) -> Html {
    let (on_any, act) = (act, act.reform(Action::Values));
    let hint = "Paste a dump or an AMD_LOG_LEVEL=5 log, or drop a file of raw bytes";
    let owner = values.other_owner(subject);
    let text = if owner.is_some() { "" } else { &values.text };
    let inputs = match values.log() {
        Some(log) => launches(log, values.launch, &act),
        None => geometry(values, &act),
    };
    let launch = values.log().map(|log| &log.launches[values.launch]);
    let doubt = launch
        .and_then(|launch| hip_log::doubt(launch, values.names))
        .filter(|_| values.candidates.is_empty());
    let outcome = |reading: &Result<Reading, String>| match reading {
        Err(reason) => html! {
            <p class="source-error" role="status">{ format!("No values: {}.", safe(reason)) }</p>
        },
        Ok(reading) => read_values(subject, reading, is_in_link, selected, on_any),
    };
    // What comes and goes has elements of its own, so that the inputs keep their place and focus.
    html! {
        <div class="host dump table-scroll" tabindex="0" role="group" aria-label="Dump or log">
            { source_box(hint, text, &act.reform(ValuesAction::Text)) }
            <p class="footnote">{ origin(values, owner, &act) }</p>
            <div>{ inputs }</div>
            <div>
                if let Some(doubt) = doubt {
                    <p class="source-error doubt" role="status">
                        { format!("Check the kernel: {doubt}. Pick another in the list.") }
                    </p>
                }
                { candidates(&values.candidates, &act) }
                { reading.map(outcome) }
            </div>
        </div>
    }
}

/// The findings and the values of one launch, and the box that puts them in the link.
pub fn read_values(
    subject: &Subject,
    reading: &Reading,
    is_in_link: bool,
    selected: Option<usize>,
    act: &Callback<Action>,
) -> Html {
    let on_select = act.reform(Action::SelectPart);
    html! {
        <>
            { grid_verdict(subject, reading) }
            for one in &reading.decoded.findings { { finding(&subject.kernel(), one, &on_select) } }
            <label class="in-link">
                <input type="checkbox" checked={is_in_link}
                    onchange={act.reform(|_| Action::Values(ValuesAction::ToggleInLink))} />
                { "Put these values in the link and the address bar" }
            </label>
            { value_table(&subject.layout, selected, &on_select, &|arg| {
                Some(reading.decoded.fields[arg].shown().unwrap_or(UNKNOWN.into()))
            }) }
            for remark in values::remarks(&reading.decoded) { <p class="footnote">{ remark }</p> }
        </>
    }
}

fn origin(
    values: &Values,
    owner: Option<&AttrValue>,
    act: &Callback<ValuesAction>,
) -> Option<Html> {
    (!values.is_empty()).then(|| html! {
        <>
            if let Some(owner) = owner {
                { format!("The dump belongs to {}. ", fit_middle(owner, 60)) }
                <button type="button" class="link adopt" onclick={act.reform(|_| ValuesAction::Adopt)}>
                    { "Use it for this kernel" }
                </button>
                { " · " }
            } else if let Some(file) = &values.file {
                { format!("Read from {file}. ") }
            }
            <button type="button" class="link clear" onclick={act.reform(|_| ValuesAction::Clear)}>
                { "Clear" }
            </button>
        </>
    })
}

fn grid_verdict(subject: &Subject, Reading { decoded, has_grid, .. }: &Reading) -> Option<Html> {
    let fields = subject.layout.args.iter().zip(&decoded.fields);
    let has_geometry = fields
        .filter(|(_, field)| field.value.is_some())
        .any(|(arg, _)| arg.kind.role() == kernarg_core::abi::Role::Geometry);
    let words = if has_geometry {
        "The implicit values agree with this grid."
    } else {
        "The dump has no implicit value to check this grid against."
    };
    let agrees = decoded.findings.iter().all(|finding| finding.code != Code::LaunchMismatch);
    (*has_grid && agrees).then(|| html! { <p class="grid-verdict" role="status">{ words }</p> })
}

fn candidates(all: &[Candidate], act: &Callback<ValuesAction>) -> Option<Html> {
    const MOST_LISTED: usize = 20;
    let item = |&Candidate { id, ref title }: &Candidate| {
        let onclick = act.reform(move |_| ValuesAction::Choose(id));
        html! { <li><button type="button" class="link" {onclick}>{ title }</button></li> }
    };
    (!all.is_empty()).then(|| {
        html! {
            <ul class="candidates" aria-label="Kernels that fit the launch">
                { for all.iter().take(MOST_LISTED).map(item) }
                if all.len() > MOST_LISTED {
                    <li>{ format!("And {} more, in the kernel list.", all.len() - MOST_LISTED) }</li>
                }
            </ul>
        }
    })
}

fn geometry(values: &Values, act: &Callback<ValuesAction>) -> Html {
    let input = |name: &'static str, value: &AttrValue, action: fn(String) -> ValuesAction| {
        let oninput = act.reform(move |event| action(browser::typed(event)));
        html! {
            <label>
                { name }<input type="text" {name} {value} placeholder="X,Y,Z" {oninput} />
            </label>
        }
    };
    html! {
        <div class="launch-inputs">
            { input("Grid to check against", &values.grid, ValuesAction::Grid) }
            { input("Group", &values.group, ValuesAction::Group) }
        </div>
    }
}

fn launches(log: &Log, chosen: usize, act: &Callback<ValuesAction>) -> Html {
    let title = |launch: &kernarg_core::hip_log::Launch| {
        (launch.number.to_string(), format!("{}: {}", launch.number, fit_middle(&launch.name, 60)))
    };
    let listed = log.launches.len();
    let options: Vec<_> = log.launches.iter().map(title).collect();
    html! {
        <>
            <Picker class="launches" name="Launch" lead={html!("Launch")}
                shown={options[chosen].1.clone()} {options} {chosen}
                on_choose={act.reform(ValuesAction::Launch)} />
            if listed < log.count {
                <p class="footnote cut">
                    { format!("Of {} launches, only the last and the last of each kernel are listed. \
                        kernarg decode --launch N reads any.", thousands(log.count)) }
                </p>
            }
        </>
    }
}
