//! A box for a signature or struct, and what is wrong with it.

use kernarg_core::signature::{Error, Lang};
use kernarg_render::plain::safe;
use yew::prelude::*;

use super::controls::choice;
use crate::browser;

const LANGUAGES: [(Lang, &str); 2] = [(Lang::Hip, "HIP"), (Lang::OpenCl, "OpenCL")];
const MOST_ROWS: usize = 12;

pub fn source_box(name: &'static str, text: &str, on_input: &Callback<String>) -> Html {
    let oninput = on_input.reform(browser::typed);
    let rows = text.split('\n').take(MOST_ROWS).count();
    html! {
        <textarea class="source" aria-label={name} placeholder={name} spellcheck="false"
            autocapitalize="off" rows={rows.to_string()} value={text.to_owned()} {oninput} />
    }
}

pub fn source_error(text: &str, error: &Error) -> Html {
    let excerpt = error.excerpt(text);
    let lines = error
        .header()
        .into_iter()
        .chain(excerpt.lines())
        .chain(error.choices.iter().map(String::as_str));
    let lines: Vec<_> = lines.map(|line| safe(line).into_owned()).collect();
    html! {
        <div class="source-error" role="status">
            <p>{ safe(&error.to_string()).into_owned() }</p>
            <pre>{ lines.join("\n") }</pre>
        </div>
    }
}

pub fn language_picker(lang: Lang, on_choose: &Callback<Lang>) -> Html {
    choice("language", "C dialect", &LANGUAGES, lang, on_choose)
}
