//! One kernel: its diagram in the middle, and a choice of panels at the side.

use kernarg_core::check;
use web_sys::Element;
use yew::prelude::*;

use super::byte_diagram::ByteDiagram;
use super::card::card;
use super::dump_panel::dump_panel;
use super::field_table::FieldTable;
use super::findings::findings;
use super::heading::Heading;
use super::host_panel::host_panel;
use super::later::Later;
use super::launch::{Form, LaunchPanel};
use super::legend::legend;
use super::notices;
use crate::browser;
use crate::state::{Action, Captured, HostCode, Panel, Reading, Subject};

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
    pub captured: Captured,
    pub reading: Option<Result<Reading, String>>,
    pub notices: Html,
    pub act: Callback<Action>,
}

#[component]
pub fn Inspect(props: &Props) -> Html {
    let Props { subject, part, act, .. } = props;
    let scroller = use_node_ref();
    let element = scroller.clone();
    use_effect_with(subject.name.clone(), move |_| {
        element.cast::<Element>().iter().for_each(|element| element.set_scroll_top(0))
    });
    let element = scroller.clone();
    use_effect_with(*part, move |_| browser::reveal(&element, ".bytes .selected"));

    let on_select = use_callback(act.clone(), |part, act| act.emit(Action::SelectPart(part)));
    let form = use_state(Form::default);
    let (layout, kernel) = (&subject.layout, subject.kernel());
    let loaded =
        part.and_then(|part| kernarg_render::loads::of_part(&kernel, layout.parts().get(part)?));
    let loads = kernarg_render::loads::of_layout(&kernel).cloned();
    let values = props.reading.as_ref().and_then(|read| Some(read.as_ref().ok()?.values.clone()));
    let tab = |(panel, class, title): (Panel, &'static str, &'static str)| {
        html! {
            <button type="button" {class} aria-pressed={(panel == props.panel).to_string()}
                onclick={act.reform(move |_| Action::ShowPanel(panel))}>
                { title }
            </button>
        }
    };
    html! {
        <main class="inspect">
            <div class="middle">
                <div ref={scroller} class="sheet">
                    { props.notices.clone() }
                    <Heading subject={subject.clone()} view_as={props.view_as.clone()} />
                    { notices::remarks(subject) }
                    <ByteDiagram name={subject.name.mangled.clone()} layout={layout.clone()}
                        selected={*part} on_select={&on_select} shows_overview=true
                        report={subject.report().cloned()} {loads} {values} />
                    <p class="footnote loads">{ kernarg_render::loads::sentence(&kernel) }</p>
                    <p class="footnote">{ &subject.origin }</p>
                </div>
                { legend() }
            </div>
            <div class="side">
                <Later>
                    { panel(props, form, &on_select) }
                    { card(layout, *part, loaded) }
                    if props.panel == Panel::Fields {
                        { findings(layout, &check::findings(&kernel), &on_select) }
                    }
                </Later>
                <div class="side-foot"><span class="segments">{ for PANELS.map(tab) }</span></div>
            </div>
        </main>
    }
}

fn panel(props: &Props, form: UseStateHandle<Form>, on_select: &Callback<Option<usize>>) -> Html {
    let (subject, selected) = (props.subject.clone(), props.part);
    match props.panel {
        Panel::Fields => html! { <FieldTable layout={subject.layout} {selected} {on_select} /> },
        Panel::Launch => html! { <LaunchPanel {subject} {form} {selected} {on_select} /> },
        Panel::Host => host_panel(&subject, &props.host, &props.act),
        Panel::Dump => dump_panel(
            &subject.layout,
            &props.captured,
            props.reading.as_ref(),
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
