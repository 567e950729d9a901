//! Type a launch, and see what each implicit field gets.

mod form;

use kernarg_core::launch::{self, Geometry, Packed};
use kernarg_core::{Arg, Layout, What};
use kernarg_render::describe::{self, Label};
use kernarg_render::plain::hex;
use kernarg_render::svg;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::drawing::mount;
use crate::state::Subject;
pub use form::Form;
use form::Input;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Subject,
    pub form: UseStateHandle<Form>,
    pub selected: Option<usize>,
    pub on_select: Callback<Option<usize>>,
}

#[component]
pub fn LaunchPanel(props: &Props) -> Html {
    let kernel = props.subject.kernel();
    let input = |&input: &Input| {
        let form = props.form.clone();
        let oninput = move |event: InputEvent| {
            let text = event.target_unchecked_into::<HtmlInputElement>().value();
            form.set(Form::clone(&form).with(input, text));
        };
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
                Err(reason) => html! { <p class="remark" role="status">{ format!("No launch: {reason}.") }</p> },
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
    let labels = describe::arg_labels(layout);
    let row = |(part, arg, label): (usize, &Arg, &Label)| {
        let (value, bytes) = value_of(layout, arg, packed);
        html! {
            <tr data-part={part.to_string()} class={classes!((props.selected == Some(part)).then_some("selected"))}
                onclick={props.on_select.reform(move |_| Some(part))}>
                <td>{ hex(arg.offset) }</td>
                <td>{ mount(svg::swatch(label.family(), label.role, 14.0)) }<b>{ &label.name }</b></td>
                <td class="value" title={bytes}>{ value }</td>
            </tr>
        }
    };
    let fields =
        layout.parts().into_iter().enumerate().filter_map(|(index, part)| match part.what {
            What::Arg(arg) => Some((index, &layout.args[arg], &labels[arg])),
            What::Gap(_) => None,
        });
    let rows: Vec<_> = fields.filter(|(_, arg, _)| arg.kind.is_implicit()).map(row).collect();
    if rows.is_empty() {
        return html! { <p>{ "This kernel lists no implicit field: it reads only the packet." }</p> };
    }
    html! {
        <table class="fields values">
            <thead><tr>for title in ["Offset", "Field", "Value"] { <th scope="col">{ title }</th> }</tr></thead>
            <tbody>{ for rows }</tbody>
        </table>
    }
}

/// The field's value as the packed bytes have it, and those bytes.
fn value_of(layout: &Layout, arg: &Arg, packed: &Packed) -> (String, String) {
    if launch::supplied_fields(layout).any(|field| arg.kind.hidden() == Some(field)) {
        return ("from the runtime".into(), String::new());
    }
    let bytes = &packed.bytes[arg.offset as usize..arg.end() as usize];
    let bytes = &bytes[..bytes.len().min(size_of::<u64>())];
    let value = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
    (value.to_string(), bytes.iter().map(|byte| format!("{byte:02x} ")).collect())
}
