//! The start page: the ways in, and the samples.

use kernarg_core::abi::Role;
use kernarg_core::names::Demangled;
use kernarg_render::diagram::Diagram;
use kernarg_render::svg;
use web_sys::File;
use yew::prelude::*;

use super::drawing::mount;
use super::icon::{self, icon};
use super::legend;
use crate::samples::{SAMPLES, Sample};

const ROLES: [Role; 5] =
    [Role::Pointer, Role::Value, Role::Geometry, Role::Offsets, Role::Services];
const FORMATS: [(&str, &str); 5] = [
    ("Code objects, bundles", ".co .hsaco .hipfb .kpack .aks2"),
    ("Libraries and programs", ".so .a .o .dll .exe"),
    ("Folders and archives", ".whl .tar.gz .deb .rpm .conda"),
    ("Assembly, saved layouts", ".s .json"),
    ("Or paste", "metadata, a diff, a log"),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub choose_files: Callback<()>,
    pub open: Callback<Vec<File>>,
    pub plan: Option<Html>,
}

#[component]
pub fn Start(props: &Props) -> Html {
    let previews = use_memo((), |()| SAMPLES.each_ref().map(preview));
    html! {
        <main class="start">
            <h1>
                { "See every byte an AMD GPU kernel receives at launch: " }
                <span>{ "your arguments, the padding, and what the runtime adds." }</span>
            </h1>
            <div class="ways-in">
                <div class="drop-zone">
                    <div>
                        { icon(icon::UPLOAD) }
                        <h2>{ "Drop a compiled file here" }</h2>
                        <p>
                            <button type="button" class="button primary"
                                onclick={props.choose_files.reform(|_| ())}>
                                { "Choose files" }
                            </button>
                            { "or drop two to compare" }
                        </p>
                    </div>
                    <dl>
                        for (what, endings) in FORMATS { <dt>{ what }</dt><dd>{ endings }</dd> }
                    </dl>
                </div>
                { props.plan.clone() }
            </div>
            <div class="samples-head">
                <h2>{ "Or open a sample" }</h2>
                <div class="key">
                    { for ROLES.map(legend::role) }
                    { for ["padding", "reserved"].map(legend::gap) }
                </div>
            </div>
            <div class="samples">
                for (index, sample) in SAMPLES.iter().enumerate() {
                    <button type="button" class="sample"
                        onclick={props.open.reform(move |_| SAMPLES[index].files())}>
                        { previews[index].clone() }
                        <b>{ sample.title }</b>
                        <span class="about">{ sample.about }</span>
                        <span class="built-as">{ sample.built_as }</span>
                    </button>
                }
            </div>
            <p class="small-print">
                { "Reads code object versions 2 to 6 from HIP, OpenCL, OpenMP and Triton. \
                    No GPU or ROCm install needed." }
            </p>
        </main>
    }
}

fn preview(sample: &Sample) -> Html {
    let kernels = sample.first_kernels();
    let longest = kernels.iter().map(|kernel| kernel.layout.extent()).max().unwrap_or(0);
    let bar_height = (28 / kernels.len().max(1) - 2) as f32;
    let name = kernels.first().map(|kernel| Demangled::new(&kernel.name).split().1.to_string());
    let sizes: Vec<_> = kernels.iter().map(|kernel| kernel.layout.size().to_string()).collect();
    html! {
        <span class="preview">
            for kernel in &kernels {
                { mount(svg::thumbnail(&Diagram::new(&kernel.layout), longest, bar_height)) }
            }
            <span><span>{ name }</span><span>{ format!("{} B", sizes.join(" → ")) }</span></span>
        </span>
    }
}
