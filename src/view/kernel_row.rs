//! A row of the kernel list.

use kernarg_render::plain::{count, fit, fit_middle};
use yew::prelude::*;

use super::icon::{self, icon};
use crate::state::Catalog;

/// The two lines of a kernel in the list.
pub fn kernel_row(catalog: &Catalog, kernel: usize, shows_target: bool) -> Html {
    let (subject, badge) = (catalog.subject(kernel), catalog.badge(kernel));
    let layout = &subject.layout;
    let (scope, name, template_arguments) = subject.name.split();
    let detail = match (template_arguments, scope) {
        ("", "") => count(layout.explicit_args().count(), "arg"),
        ("", scope) => fit(scope, 60),
        _ => catalog.instances.arguments(&subject.name, 60),
    };
    html! {
        <>
            <div>
                <b title={fit(&subject.name.demangled.name, 600)}>{ fit_middle(name, 28) }</b>
                <span>{ format!("{} B", layout.size()) }</span>
            </div>
            <div>
                <span class="detail">{ detail }</span>
                if let Some(target) = subject.target.as_ref().filter(|_| shows_target) {
                    <span class="badge">{ fit(target, 14) }</span>
                }
                if layout.lists_hostcall() {
                    <span class="badge hostcall">{ "hostcall" }</span>
                } else if layout.block().is_some() {
                    <span class="badge">{ "implicit" }</span>
                }
                if layout.preload.is_some_and(|preload| preload.dwords > 0) {
                    <span class="badge preloads">{ "preload" }</span>
                }
                { counter(badge.errors, "error", icon::ERROR) }
                { counter(badge.warnings, "warning", icon::WARNING) }
            </div>
        </>
    }
}

fn counter(number: u16, noun: &str, sign: &'static str) -> Option<Html> {
    let title = count(number.into(), noun);
    (number > 0).then(
        || html! { <span class={format!("badge {noun}s")} {title}>{ icon(sign) }{ number }</span> },
    )
}
