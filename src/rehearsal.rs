//! Opens a sample out of sight. A browser compiles each function of the module as it is first
//! called, and finds each font as it is first used, which would double the wait for a first diagram.

use gloo::timers::callback::Timeout;
use gloo::utils::{body, document};
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::Element;
use yew::prelude::*;

use crate::app::Props;
use crate::samples::SAMPLES;
use crate::state::{Action, State};
use crate::upload::Upload;
use crate::view;
use crate::worker::Handle;
use crate::worker::protocol::{Report, Request};

const LENGTH_MILLISECONDS: u32 = 1000;

pub fn start(worker_script: AttrValue) {
    let outside = document().create_element("div").expect_throw("a div can be made");
    let props = Props { worker_script };
    let rehearsal =
        yew::Renderer::<Rehearsal>::with_root_and_props(outside.clone(), props).render();
    let end = move || {
        let _ = lay_out(&outside);
        rehearsal.destroy();
    };
    Timeout::new(LENGTH_MILLISECONDS, end).forget();
}

/// It leaves the document within the task, so it is never painted or read out.
fn lay_out(outside: &Element) -> Result<(), JsValue> {
    outside.set_class_name("app");
    outside.set_attribute("style", "position: fixed; inset: 0")?;
    body().append_child(outside)?;
    outside.get_bounding_client_rect();
    outside.remove();
    Ok(())
}

/// It has a state of its own, so nothing of it reaches the page or the address.
struct Rehearsal(State);

impl Component for Rehearsal {
    type Message = Action;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let (mut state, act) = (State::default(), context.link().callback(|action| action));
        state.start_reading(&Upload::of_files(&SAMPLES[0].files()), &act, |on_report| {
            Handle::start(&context.props().worker_script, on_report)
        });
        Self(state)
    }

    fn update(&mut self, _: &Context<Self>, action: Action) -> bool {
        if let Action::Report(_, Report::Examined { .. }) = action {
            let workers = self.0.files.iter().map(|file| file.worker.borrow());
            workers.for_each(|worker| worker.iter().for_each(|it| it.ask(&Request::WarmUp)));
        }
        self.0.apply(action);
        self.0.brief_workers();
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        let (state, act) = (&self.0, Callback::noop());
        html! {
            if state.view.kernel().is_some() {
                { view::top_bar(state, &act, &Callback::noop()) }
                { view::workspace(state, &act) }
            }
        }
    }
}
