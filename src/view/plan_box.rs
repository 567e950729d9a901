//! The start page's box, which lays out a signature as it is typed.

use std::rc::Rc;

use gloo::storage::{SessionStorage, Storage};
use kernarg_core::Kernel;
use kernarg_core::plan::{self, Implicit, Options, Plan};
use kernarg_core::signature::Lang;
use kernarg_render::plain::{count, safe};
use yew::prelude::*;

use super::byte_diagram::ByteDiagram;
use super::controls::choice;
use super::source_box::{language_picker, source_box, source_error};

const EXAMPLE: &str = "void scale(bool on, float* x, short k, double a)";
const VERSIONS: [(u8, &str); 3] = [(4, "v4"), (5, "v5"), (6, "v6")];
const BLOCKS: [(Option<Implicit>, &str); 2] = [(None, "none"), (Some(Implicit::Full), "full")];

/// What is in the box. It outlives a visit to another screen, and a reload of its tab.
#[derive(Clone, PartialEq)]
pub struct Draft {
    text: String,
    options: Options,
}

impl Default for Draft {
    fn default() -> Self {
        Self { text: EXAMPLE.into(), options: Options::default() }
    }
}

impl Draft {
    const KEY: &str = "kernarg-signature";

    pub fn restored() -> Self {
        let has_storage = matches!(gloo::utils::window().session_storage(), Ok(Some(_)));
        let Some(Ok((text, is_opencl, version, has_block))) =
            has_storage.then(|| SessionStorage::get::<(String, bool, u8, bool)>(Self::KEY))
        else {
            return Self::default();
        };
        Self {
            text,
            options: Options::new(
                if is_opencl { Lang::OpenCl } else { Lang::Hip },
                version,
                has_block.then_some(Implicit::Full),
            ),
        }
    }

    pub fn keep(&self) {
        let Options { lang, version, implicit, .. } = self.options;
        // Storage may be turned off or full, and the box works without it.
        if let Ok(Some(_)) = gloo::utils::window().session_storage() {
            let _ = SessionStorage::set(
                Self::KEY,
                (&self.text, lang == Lang::OpenCl, version, implicit.is_some()),
            );
        }
    }
}

pub fn plan_box(draft: &Draft, on_edit: &Callback<Draft>, on_inspect: &Callback<Kernel>) -> Html {
    fn edit<T: 'static>(
        draft: &Draft,
        on_edit: &Callback<Draft>,
        set: fn(&mut Draft, T),
    ) -> Callback<T> {
        let draft = draft.clone();
        on_edit.reform(move |value| {
            let mut draft = draft.clone();
            set(&mut draft, value);
            draft
        })
    }
    let Draft { text, options } = draft;
    let on_lang = edit(draft, on_edit, |draft, lang| draft.options.lang = lang);
    let on_version = edit(draft, on_edit, |draft, version| draft.options.version = version);
    let on_block = edit(draft, on_edit, |draft, block| draft.options.implicit = block);
    let on_text = edit(draft, on_edit, |draft, text| draft.text = text);
    html! {
        <section class="plan" aria-label="Plan a signature">
            <div class="plan-head">
                <h2>{ "Or type a signature" }</h2>
                { language_picker(options.lang, &on_lang) }
                { choice("version", "Code object", &VERSIONS, options.version, &on_version) }
                { choice("implicit", "Implicit", &BLOCKS, options.implicit, &on_block) }
            </div>
            { source_box("A C, HIP, OpenCL, Rust or LLVM IR signature", text, &on_text) }
            if !text.trim().is_empty() {
                { match plan::plan(text, options.clone()) {
                    Ok(plan) => planned(plan, text == EXAMPLE, on_inspect),
                    Err(error) => source_error(text, &error),
                } }
            }
        </section>
    }
}

fn planned(plan: Plan, is_example: bool, on_inspect: &Callback<Kernel>) -> Html {
    let (size, align) = (plan.kernel.layout.size(), plan.kernel.layout.align.unwrap_or(1));
    let version = kernarg_render::describe::version(plan.kernel.layout.version);
    let block = match plan.kernel.layout.block() {
        Some(_) => format!("with the {version} block"),
        None => format!("as {version} with no implicit block, which is all that a version changes"),
    };
    let summary =
        format!("{block}. {} {}", kernarg_render::remarks::reordering(&plan), plan.notes.join(" "));
    let kernel = plan.kernel;
    let (name, layout) = (kernel.name.clone(), Rc::new(kernel.layout.clone()));
    let on_select = on_inspect.reform({
        let kernel = kernel.clone();
        move |_| kernel.clone()
    });
    html! {
        <>
            <ByteDiagram {name} {layout} selected={None::<usize>} {on_select} {is_example} />
            <div class="plan-foot">
                <p role="status">
                    <b>{ count(size as usize, "byte") }</b>
                    { format!(", align {align}, {}", safe(&summary)) }
                </p>
                <button type="button" class="button"
                    onclick={on_inspect.reform(move |_| kernel.clone())}>
                    { "Inspect" }
                </button>
            </div>
        </>
    }
}
