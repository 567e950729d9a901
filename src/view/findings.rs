//! A kernel's findings, each of which leads to its bytes.

use kernarg_core::Kernel;
use kernarg_core::check::{Finding, Severity};
use kernarg_render::loads;
use kernarg_render::plain::{count, safe};
use yew::prelude::*;

use super::icon::{self, icon};

/// The part that holds the byte at `offset`, or the run of loaded bytes past the segment that does.
pub fn part_at(kernel: &Kernel, offset: u32) -> Option<usize> {
    let parts = kernel.layout.parts();
    let beyond = || {
        loads::of_layout(kernel)?
            .beyond(&kernel.layout)
            .iter()
            .position(|bytes| bytes.contains(&offset))
    };
    parts
        .iter()
        .rposition(|part| (part.offset..part.end()).contains(&offset))
        .or_else(|| Some(parts.len() + beyond()?))
}

/// A click on a finding selects its bytes.
pub fn findings(kernel: &Kernel, found: &[Finding], on_select: &Callback<Option<usize>>) -> Html {
    let total = |severity: Severity| {
        count(found.iter().filter(|one| one.code.severity() == severity).count(), severity.name())
    };
    let totals = [Severity::Error, Severity::Warning, Severity::Note].map(total);
    html! {
        <section class="findings" aria-label="Findings">
            <h2><b>{ "Findings" }</b>{ totals.join(" · ") }</h2>
            for one in found { { finding(kernel, one, on_select) } }
        </section>
    }
}

pub fn finding(kernel: &Kernel, finding: &Finding, on_select: &Callback<Option<usize>>) -> Html {
    let (severity, code) = (finding.code.severity(), finding.code.name());
    let part = finding.bytes.as_ref().and_then(|bytes| part_at(kernel, bytes.start));
    let sign = match severity {
        Severity::Error => icon::ERROR,
        Severity::Warning => icon::WARNING,
        _ => icon::NOTE,
    };
    html! {
        <button type="button" class={classes!("finding", severity.name())} data-code={code}
            onclick={on_select.reform(move |_| part)}>
            { icon(sign) }
            <span>
                <b>{ safe(&finding.title).into_owned() }</b>
                <span>{ safe(&finding.message).into_owned() }</span>
                <code>{ format!("{} · {code}", severity.name()) }</code>
            </span>
        </button>
    }
}
