//! One kernel: its diagram in the middle, and a choice of panels at the side.

use kernarg_core::check;
use kernarg_core::host::HostComparison;
use kernarg_core::signature;
use web_sys::Element;
use yew::prelude::*;

use super::byte_diagram::ByteDiagram;
use super::card::card;
use super::deferred::Deferred;
use super::dump_panel::dump_panel;
use super::field_table::FieldTable;
use super::findings::findings;
use super::heading::Heading;
use super::host_panel::host_panel;
use super::launch::LaunchPanel;
use super::legend::legend;
use super::notices;
use super::trace_panel::{Shown, trace_panel};
use crate::browser;
use crate::state::{Action, FileRef, Form, HostCode, Panel, Reading, Subject, Values};

const PANELS: [(Panel, &str, &str); 5] = [
    (Panel::Fields, "fields-toggle", "Fields"),
    (Panel::Launch, "launch-toggle", "Launch"),
    (Panel::Host, "host-toggle", "Host code"),
    (Panel::Dump, "dump-toggle", "Dump, log"),
    (Panel::Metadata, "raw-toggle", "Metadata"),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Subject,
    /// The control that switches between v4 and v5.
    pub view_as: Html,
    pub part: Option<usize>,
    pub panel: Panel,
    /// `None` while it loads.
    pub metadata: Option<AttrValue>,
    pub host: HostCode,
    pub host_comparison: Option<Result<HostComparison, signature::Error>>,
    pub launch_form: Form,
    pub values: Values,
    /// The file in view, if it is a trace.
    pub trace: Option<FileRef>,
    pub links_values: bool,
    pub reading: Option<Result<Reading, String>>,
    pub notices: Html,
    pub act: Callback<Action>,
}

#[component]
pub fn Inspect(props: &Props) -> Html {
    let Props { subject, part, act, .. } = props;
    // In a narrow window the whole screen scrolls, and not the sheet.
    let (scroller, screen) = (use_node_ref(), use_node_ref());
    let scrollers = [scroller.clone(), screen.clone()];
    let all = scrollers.clone();
    use_effect_with(subject.name.clone(), move |_| {
        all.iter()
            .filter_map(NodeRef::cast::<Element>)
            .for_each(|element| element.set_scroll_top(0))
    });
    use_effect_with(*part, move |_| {
        scrollers.iter().for_each(|element| browser::reveal(element, ".bytes .selected"))
    });

    let on_select = use_callback(act.clone(), |part, act| act.emit(Action::SelectPart(part)));
    let kernel = subject.kernel();
    let labelled = props
        .host_comparison
        .as_ref()
        .and_then(|it| it.as_ref().ok()?.labelled.clone())
        .map(std::rc::Rc::new);
    let layout = labelled.as_ref().unwrap_or(&subject.layout);
    let loaded =
        part.and_then(|part| kernarg_render::loads::of_part(&kernel, layout.parts().get(part)?));
    let loads = kernarg_render::loads::of_layout(&kernel).cloned();
    let values = props.reading.as_ref().and_then(|read| Some(read.as_ref().ok()?.decoded.values()));
    let tab = |(panel, class, title): (Panel, &'static str, &'static str)| {
        html! {
            <button type="button" {class} aria-pressed={(panel == props.panel).to_string()}
                onclick={act.reform(move |_| Action::ShowPanel(panel))}>
                { if panel == Panel::Dump && props.trace.is_some() { "Trace" } else { title } }
            </button>
        }
    };
    html! {
        <main ref={screen} class="inspect">
            <div class="middle">
                <div ref={scroller} class="sheet">
                    { props.notices.clone() }
                    <Heading subject={subject.clone()} view_as={props.view_as.clone()} />
                    { notices::remarks(subject) }
                    if labelled.is_some() {
                        <p class="remark">{ kernarg_render::host::NAMES_ARE_THE_HOSTS }</p>
                    }
                    <ByteDiagram name={subject.name.mangled.clone()} layout={layout.clone()}
                        selected={*part} on_select={&on_select} shows_overview=true
                        report={subject.report().cloned()} {loads} {values} />
                    <p class="footnote loads">{ kernarg_render::loads::sentence(&kernel) }</p>
                    <p class="footnote">{ &subject.origin }</p>
                </div>
                { legend() }
            </div>
            <div class="side">
                <Deferred>
                    { panel(props, &on_select) }
                    { card(layout, *part, loaded, &on_select.reform(|()| None)) }
                    if props.panel == Panel::Fields {
                        { findings(&kernel, &check::findings(&kernel), &on_select) }
                    }
                </Deferred>
                <div class="side-foot"><span class="segments">{ for PANELS.map(tab) }</span></div>
            </div>
        </main>
    }
}

fn panel(props: &Props, on_select: &Callback<Option<usize>>) -> Html {
    let (subject, selected) = (props.subject.clone(), props.part);
    match props.panel {
        Panel::Fields => html! { <FieldTable layout={subject.layout} {selected} {on_select} /> },
        Panel::Launch => html! {
            <LaunchPanel {subject} form={props.launch_form.clone()}
                on_edit={props.act.reform(Action::EditLaunch)} {selected} {on_select} />
        },
        Panel::Host => {
            host_panel(&subject, &props.host, props.host_comparison.as_ref(), &props.act)
        }
        Panel::Dump
            if let Some(file) = &props.trace
                && let Some(traced) = &*file.traced.borrow()
                && (props.values.is_empty() || props.values.traced().is_some()) =>
        {
            let reading = props.reading.as_ref().and_then(|reading| reading.as_ref().ok());
            let launch = props.values.traced().map(|launch| &**launch).zip(reading);
            trace_panel(
                file,
                traced,
                Shown { subject: &subject, launch, is_in_link: props.links_values, selected },
                &props.act,
            )
        }
        Panel::Dump => dump_panel(
            &subject,
            &props.values,
            props.reading.as_ref(),
            props.links_values,
            selected,
            &props.act,
        ),
        Panel::Metadata => html! {
            <pre class="raw" tabindex="0" role="group" aria-label="Raw metadata">
                { props.metadata.clone().unwrap_or("Reading…".into()) }
            </pre>
        },
    }
}
