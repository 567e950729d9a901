//! One kernel: its diagram in the middle, its fields at the side.

use web_sys::Element;
use yew::prelude::*;

use super::byte_diagram::ByteDiagram;
use super::card::card;
use super::field_table::FieldTable;
use super::heading::Heading;
use super::launch::{Form, LaunchPanel};
use super::legend::legend;
use super::notices;
use crate::browser;
use crate::state::{Action, Subject};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Subject,
    /// The control that switches between v4 and v5.
    pub view_as: Html,
    pub part: Option<usize>,
    pub shows_metadata: bool,
    /// `None` while it loads.
    pub metadata: Option<AttrValue>,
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
    let (shows_launch, form) = (use_state(|| false), use_state(Form::default));
    let toggle_launch = {
        let (shows_launch, act, shows_metadata) =
            (shows_launch.clone(), act.clone(), props.shows_metadata);
        move |_| {
            shows_launch.set(shows_metadata || !*shows_launch);
            if shows_metadata {
                act.emit(Action::ToggleMetadata);
            }
        }
    };
    let layout = &subject.layout;
    html! {
        <main class="inspect">
            <div class="middle">
                <div ref={scroller} class="sheet">
                    { props.notices.clone() }
                    <Heading subject={subject.clone()} view_as={props.view_as.clone()} />
                    { notices::remarks(subject) }
                    <ByteDiagram name={subject.name.mangled.clone()} layout={layout.clone()}
                        selected={*part} on_select={&on_select} shows_overview=true
                        report={subject.report().cloned()} />
                </div>
                { legend() }
            </div>
            <div class="side">
                if props.shows_metadata {
                    <pre class="raw" tabindex="0" role="group" aria-label="Raw metadata">
                        { props.metadata.clone().unwrap_or("Reading…".into()) }
                    </pre>
                } else if *shows_launch {
                    <LaunchPanel subject={subject.clone()} {form} selected={*part} {on_select} />
                } else {
                    <FieldTable layout={layout.clone()} selected={*part} {on_select} />
                }
                { card(layout, *part) }
                <div class="side-foot">
                    <span title={subject.origin.clone()}>{ &subject.origin }</span>
                    <button type="button" class="button launch-toggle" onclick={toggle_launch}
                        aria-pressed={(*shows_launch && !props.shows_metadata).to_string()}>
                        { "Launch values" }
                    </button>
                    <button type="button" class="button raw-toggle"
                        aria-pressed={props.shows_metadata.to_string()}
                        onclick={act.reform(|_| Action::ToggleMetadata)}>
                        { "Raw metadata" }
                    </button>
                </div>
            </div>
        </main>
    }
}
