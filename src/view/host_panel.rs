//! Holds pasted host code against the kernel in view.

use std::rc::Rc;

use kernarg_core::host::Held;
use yew::prelude::*;

use super::byte_diagram::ByteDiagram;
use super::findings::{finding, part_at};
use super::icon::{self, icon};
use super::source_box::{language_picker, source_box, source_error};
use crate::state::{Action, HostCode, Subject};

pub fn host_panel(subject: &Subject, code: &HostCode, act: &Callback<Action>) -> Html {
    let (text, lang) = (code.text.clone(), code.lang);
    let on_input = act.reform(move |text: String| Action::Host(HostCode::new(text.into(), lang)));
    let on_choose = act.reform(move |lang| Action::Host(HostCode::new(text.clone(), lang)));
    html! {
        <div class="host table-scroll" tabindex="0" role="group" aria-label="Host code">
            <div class="host-head">
                <p>{ "Laid out as x86-64 would." }</p>
                { language_picker(lang, &on_choose) }
            </div>
            { source_box("A signature, or the struct that you launch with", &code.text, &on_input) }
            { code.hold(subject).map(|held| match held {
                Ok(held) => outcome(subject, held, &act.reform(Action::SelectPart)),
                Err(error) => source_error(&code.text, &error),
            }) }
        </div>
    }
}

fn outcome(subject: &Subject, held: Held, on_select: &Callback<Option<usize>>) -> Html {
    let layout = Rc::new(held.host.layout);
    let within = held.first_difference.filter(|&offset| offset < layout.extent());
    let selected = within.and_then(|offset| part_at(&layout, offset));
    html! {
        <>
            if held.findings.is_empty() {
                <p class="agrees" role="status">
                    { icon(icon::CHECK) }{ "The host code agrees with the kernel." }
                </p>
            }
            for one in &held.findings { { finding(&subject.layout, one, on_select) } }
            <ByteDiagram name="host" {layout} {selected} on_select={Callback::noop()} />
        </>
    }
}
