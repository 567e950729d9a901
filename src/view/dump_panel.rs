//! Takes a dump or a HIP log, whose values then stand in the diagram.

use kernarg_core::Layout;
use kernarg_core::hip_log::Log;
use kernarg_render::hip_log;
use kernarg_render::plain::{fit_middle, safe};
use yew::prelude::*;

use super::controls::Picker;
use super::findings::finding;
use super::source_box::source_box;
use super::value_table::value_table;
use crate::browser;
use crate::state::{Action, CaptureAction, Captured, Reading};

pub fn dump_panel(
    layout: &Layout,
    captured: &Captured,
    reading: Option<&Result<Reading, String>>,
    selected: Option<usize>,
    act: &Callback<Action>,
) -> Html {
    let (on_select, act) = (act.reform(Action::SelectPart), act.reform(Action::Capture));
    let hint = "Paste a dump or an AMD_LOG_LEVEL=4 log, or drop a file of raw bytes";
    let inputs = match captured.log() {
        Some(log) => launches(log, captured.launch, &act),
        None => geometry(captured, &act),
    };
    let launch = captured.log().map(|log| &log.launches[captured.launch]);
    let doubt = launch.and_then(|launch| hip_log::doubt(launch, captured.candidates));
    let outcome = |reading: &Result<Reading, String>| match reading {
        Err(reason) => html! {
            <p class="source-error" role="status">{ format!("No values: {}.", safe(reason)) }</p>
        },
        Ok(reading) => html! {
            <>
                for one in &reading.findings { { finding(layout, one, &on_select) } }
                <label class="in-link">
                    <input type="checkbox" checked={captured.is_in_link}
                        onchange={act.reform(|_| CaptureAction::ToggleInLink)} />
                    { "Put these values in the link and the address bar" }
                </label>
                { value_table(layout, selected, &on_select, &|arg| {
                    Some(reading.values[arg].clone().unwrap_or("unknown".into()))
                }) }
            </>
        },
    };
    html! {
        <div class="host dump table-scroll" tabindex="0" role="group" aria-label="Dump or log">
            { source_box(hint, &captured.text, &act.reform(CaptureAction::Text)) }
            if let Some(file) = &captured.file {
                <p class="footnote">{ format!("Read from {file}.") }</p>
            }
            { inputs }
            if let Some(doubt) = doubt {
                <p class="source-error doubt" role="status">
                    { format!("Check the kernel: {doubt}. Pick another in the list.") }
                </p>
            }
            { reading.map(outcome) }
        </div>
    }
}

fn geometry(captured: &Captured, act: &Callback<CaptureAction>) -> Html {
    let input = |name: &'static str, value: &AttrValue, action: fn(String) -> CaptureAction| {
        let oninput = act.reform(move |event| action(browser::typed(event)));
        html! {
            <label>
                { name }<input type="text" {name} {value} placeholder="X,Y,Z" {oninput} />
            </label>
        }
    };
    html! {
        <div class="launch-inputs">
            { input("Grid to check against", &captured.grid, CaptureAction::Grid) }
            { input("Group", &captured.group, CaptureAction::Group) }
        </div>
    }
}

fn launches(log: &Log, chosen: usize, act: &Callback<CaptureAction>) -> Html {
    let title = |launch: &kernarg_core::hip_log::Launch| {
        (launch.number.to_string(), format!("{}: {}", launch.number, fit_middle(&launch.name, 60)))
    };
    let options: Vec<_> = log.launches.iter().map(title).collect();
    html! {
        <Picker class="launches" name="Launch" lead={html!("Launch")}
            shown={options[chosen].1.clone()} {options} {chosen}
            on_choose={act.reform(CaptureAction::Launch)} />
    }
}
