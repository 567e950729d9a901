//! Type a launch, and see what each implicit field gets.

use kernarg_core::launch::{self, Geometry, Packed};
use kernarg_core::{Arg, Layout};
use yew::prelude::*;

use super::value_table::value_table;
use crate::browser;
use crate::state::{Form, Input, Subject};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Subject,
    pub form: Form,
    pub on_edit: Callback<Form>,
    pub selected: Option<usize>,
    pub on_select: Callback<Option<usize>>,
}

#[component]
pub fn LaunchPanel(props: &Props) -> Html {
    let kernel = props.subject.kernel();
    let input = |&input: &Input| {
        let form = props.form.clone();
        let oninput =
            props.on_edit.reform(move |event| form.clone().with(input, browser::typed(event)));
        html! {
            <label>
                { input.title() }
                <input type="text" name={input.title()} spellcheck="false" autocomplete="off"
                    value={props.form.text(input).to_owned()} {oninput} />
            </label>
        }
    };
    html! {
        <div class="launch table-scroll" tabindex="0" role="group" aria-label="Launch">
            <div class="launch-inputs">{ for Input::of(&kernel).iter().map(input) }</div>
            { match props.form.pack(&kernel) {
                Ok((geometry, packed)) => html! {
                    <>
                        <p role="status">{ packet(&geometry, &packed) }</p>
                        { values(props, &packed) }
                    </>
                },
                Err(reason) => html! {
                    <p class="remark" role="status">{ format!("No launch: {reason}.") }</p>
                },
            } }
        </div>
    }
}

fn packet(geometry: &Geometry, packed: &Packed) -> String {
    let axes = |sizes: [u32; 3]| {
        sizes.map(|size| size.to_string())[..geometry.dimensions().into()].join(" × ")
    };
    format!(
        "The packet has a grid of {} in groups of {}, and {} bytes of LDS.",
        axes(geometry.grid()),
        axes(geometry.group().map(u32::from)),
        packed.group_segment_size
    )
}

fn values(props: &Props, packed: &Packed) -> Html {
    let layout = &props.subject.layout;
    if !layout.args.iter().any(|arg| arg.kind.is_implicit()) {
        return html! {
            <p>{ "This kernel lists no implicit field: it reads only the packet." }</p>
        };
    }
    value_table(layout, props.selected, &props.on_select, &|arg| {
        let arg = &layout.args[arg];
        arg.kind.is_implicit().then(|| value_of(layout, arg, packed))
    })
}

/// The field's value as the packed bytes have it.
fn value_of(layout: &Layout, arg: &Arg, packed: &Packed) -> String {
    if launch::supplied_fields(layout).any(|field| arg.kind.hidden() == Some(field)) {
        return "from the runtime".into();
    }
    let bytes = packed.bytes[arg.offset as usize..arg.end() as usize].iter();
    bytes.rev().fold(0, |value, &byte| value << 8 | u64::from(byte)).to_string()
}
