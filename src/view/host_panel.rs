//! Takes host code, and says how it compares with the kernel in view.

use std::rc::Rc;

use kernarg_core::host::HostComparison;
use kernarg_core::signature::Error;
use kernarg_render::plain::{count, fit_middle, safe};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::byte_diagram::ByteDiagram;
use super::controls::Picker;
use super::findings::{finding, part_at};
use super::icon::{self, icon};
use super::source_box::{language_picker, source_box, source_error};
use crate::browser;
use crate::state::{Action, HostAction, HostCode, Subject};
use crate::upload::Upload;

pub fn host_panel(
    subject: &Subject,
    code: &HostCode,
    comparison: Option<&Result<HostComparison, Error>>,
    act: &Callback<Action>,
) -> Html {
    let on_select = act.reform(Action::SelectPart);
    let on_edit = act.reform(Action::Host);
    let hint = "Paste a signature, a struct or a whole launcher, or drop files here";
    let on_defines = on_edit.reform(|event| HostAction::Defines(browser::typed(event)));
    html! {
        <div class="host table-scroll" tabindex="0" role="group" aria-label="Host code"
            data-takes-files="">
            <div class="host-head">
                { file_chooser(act) }
                { language_picker(code.options.lang, &on_edit.reform(HostAction::Lang)) }
            </div>
            { source_box(hint, &code.text, &on_edit.reform(HostAction::Text)) }
            <div class="host-choices">
                { main_picker(code, &on_edit) }
                { type_picker(code, &on_edit) }
                <label>
                    { "Macros" }
                    <input type="text" name="Macros" value={&code.defines}
                        placeholder="NAME NAME=VALUE" spellcheck="false" oninput={on_defines} />
                </label>
            </div>
            // In an element of its own, so that the box keeps its place and its focus.
            <div>
                { comparison.map(|comparison| match comparison {
                    Ok(comparison) => outcome(subject, comparison, &on_select),
                    Err(error) => source_error(&code.source(), error),
                }) }
            </div>
        </div>
    }
}

fn file_chooser(act: &Callback<Action>) -> Html {
    let act = act.clone();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let uploads = Upload::of_files(&browser::files(input.files()));
        input.set_value("");
        let act = act.clone();
        yew::platform::spawn_local(async move {
            act.emit(Action::HostFiles(Upload::host_files(uploads).await))
        });
    };
    html! {
        <label class="button host-files">
            { "Open source or a binary" }
            <input type="file" multiple=true class="unseen" {onchange} />
        </label>
    }
}

/// `unset` stands first, for no choice.
fn picker(
    class: &'static str,
    name: &'static str,
    unset: String,
    choices: &[String],
    chosen: Option<usize>,
    on_choose: Callback<Option<usize>>,
) -> Html {
    let titles = choices.iter().map(|choice| safe(choice).into_owned());
    let options: Vec<_> =
        [unset].into_iter().chain(titles).map(|title| (title.clone(), title)).collect();
    let chosen = chosen.map_or(0, |place| place + 1);
    html! {
        <Picker {class} {name} lead={html!(name)} shown={fit_middle(&options[chosen].1, 32)}
            {options} {chosen} on_choose={on_choose.reform(|place: usize| place.checked_sub(1))} />
    }
}

fn main_picker(code: &HostCode, on_edit: &Callback<HostAction>) -> Option<Html> {
    let paths: Vec<_> = code.files.0.iter().map(|(path, _)| path.clone()).collect();
    let unset = format!("Pick the launcher among {}", count(paths.len(), "file"));
    (!paths.is_empty()).then(|| {
        picker("launcher", "File", unset, &paths, code.main, on_edit.reform(HostAction::Main))
    })
}

fn type_picker(code: &HostCode, on_edit: &Callback<HostAction>) -> Option<Html> {
    let chosen = code.choices.iter().position(|name| Some(name) == code.options.host_type.as_ref());
    let choices = code.choices.clone();
    let on_choose = on_edit
        .reform(move |place: Option<usize>| HostAction::Type(place.map(|at| choices[at].clone())));
    (!code.choices.is_empty()).then(|| {
        picker("host-type", "Struct", "What is sent".into(), &code.choices, chosen, on_choose)
    })
}

fn outcome(
    subject: &Subject,
    comparison: &HostComparison,
    on_select: &Callback<Option<usize>>,
) -> Html {
    let layout = Rc::new(comparison.host.sent.layout.clone());
    let within = comparison.first_difference.filter(|&offset| offset < layout.extent());
    let selected = within.and_then(|offset| part_at(&comparison.host.sent, offset));
    let taken = match &*comparison.taken {
        "" => format!("The layout of {} comes from the link.", comparison.host.sent.name),
        taken => taken.into(),
    };
    html! {
        <>
            if comparison.first_difference.is_none() {
                <p class="agrees" role="status">
                    { icon(icon::CHECK) }{ "The host code agrees with the kernel." }
                </p>
            }
            <p class="footnote taken">{ safe(&taken).into_owned() }</p>
            <p class="footnote">{ kernarg_render::host::untyped_note(comparison) }</p>
            for one in &comparison.findings { { finding(&subject.kernel(), one, on_select) } }
            <ByteDiagram name="host" {layout} {selected} on_select={Callback::noop()} />
        </>
    }
}
