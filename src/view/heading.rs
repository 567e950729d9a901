//! A kernel's name, signature and figures.

use kernarg_render::plain::{fit, fit_middle, safe};
use kernarg_render::{describe, remarks};
use yew::prelude::*;

use super::controls::CopyButton;
use crate::state::Subject;

/// Past this many characters the signature starts folded to two lines.
const LONG_SIGNATURE: usize = 200;
/// More than two lines hold. A browser lays out what they hide too, and names reach 100 KB.
const FOLDED_PIECE: usize = 600;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Subject,
    pub view_as: Html,
}

#[component]
pub fn Heading(Props { subject, view_as }: &Props) -> Html {
    let is_open = use_state(|| false);
    let (name, layout) = (&subject.name, &subject.layout);
    let (scope, own_name, template_arguments) = name.split();
    let parameters = describe::parameters(&name.demangled, layout);
    let length = scope.len()
        + template_arguments.len()
        + parameters
            .iter()
            .map(|(type_name, name)| type_name.len() + name.len() + 2)
            .sum::<usize>();
    let is_long = length > LONG_SIGNATURE;
    let is_folded = is_long && !*is_open;
    let piece = |text: &str| if is_folded { fit(text, FOLDED_PIECE) } else { safe(text).into() };
    let parameter = |(index, (type_name, name)): (usize, &(String, String))| {
        html! {
            <>
                { if index > 0 { ", " } else { "" } }{ piece(type_name) }
                { if type_name.is_empty() || name.is_empty() { "" } else { " " } }
                <b>{ if type_name.is_empty() && name.is_empty() { "?" } else { name } }</b>
            </>
        }
    };

    let mut figures = describe::figures(layout);
    let wave = subject.rest.wavefront_size.map(|size| format!("wave{size}"));
    figures.push(("Code object", describe::version(layout.version), wave.unwrap_or_default()));
    let kernel = subject.kernel();
    let mangled = name.mangled.clone();
    let text = |text| safe(text).into_owned();
    html! {
        <div class="heading">
            <div class="title">
                <h1 title={text(own_name)}>{ text(own_name) }</h1>
                if name.mangled != own_name {
                    <span class="mangled">{ fit_middle(&name.mangled, 44) }</span>
                }
                <CopyButton class="plain square" name="Copy the kernel's symbol name"
                    text={move |()| Ok(mangled.clone())} />
                { view_as.clone() }
            </div>
            if length > 0 || name.demangled.params.is_some() {
                <p class={classes!("signature", is_folded.then_some("folded"))}>
                    if !scope.is_empty() { { piece(scope) }<b>{ text(own_name) }</b> }
                    { piece(template_arguments) }
                    if !parameters.is_empty() || name.demangled.params.is_some() {
                        { "(" }{ for parameters.iter().enumerate().map(parameter) }{ ")" }
                    }
                </p>
            }
            if is_long {
                <button type="button" class="link more" aria-expanded={is_open.to_string()}
                    onclick={let is_open = is_open.clone(); move |_| is_open.set(!*is_open)}>
                    { if *is_open { "Fold the signature" } else { "Show the whole signature" } }
                </button>
            }
            for text in [remarks::openmp_origin(&kernel), remarks::dyn_ptr(&kernel)].into_iter().flatten() {
                <p class="region">{ text }</p>
            }
            <dl class="figures">
                for (title, figure, detail) in figures {
                    <div><dt>{ title }</dt><dd><b>{ figure }</b>{ " " }{ detail }</dd></div>
                }
            </dl>
        </div>
    }
}
