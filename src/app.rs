//! The root component: takes files in, holds the state, and picks the screen.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, File, HtmlInputElement};
use yew::prelude::*;

use crate::state::{Action, Screen, State};
use crate::view::{self, Inspect, KernelList, Reference, Start};
use crate::worker::Handle;
use crate::worker::protocol::Report;
use crate::{browser, view::top_bar};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub worker_script: AttrValue,
}

pub enum Message {
    Act(Action),
    Open(Vec<File>),
    ChooseFiles,
    /// A drag of files entered (1) or left (-1) an element.
    Drag(i32),
}

pub struct App {
    state: State,
    file_input: NodeRef,
    drag_depth: i32,
    _drag_listeners: [EventListener; 4],
}

fn listen_to_drag(
    context: &Context<App>,
    name: &'static str,
    message: fn(&DragEvent) -> Option<Message>,
) -> EventListener {
    let link = context.link().clone();
    EventListener::new_with_options(
        &window(),
        name,
        EventListenerOptions::enable_prevent_default(),
        move |event| {
            let drag: &DragEvent = event.unchecked_ref();
            if drag.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
                // Or the browser would leave the page to show the file.
                event.prevent_default();
                link.send_message_batch(message(drag).into_iter().collect());
            }
        },
    )
}

impl Component for App {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let _drag_listeners = [
            listen_to_drag(context, "dragenter", |_| Some(Message::Drag(1))),
            listen_to_drag(context, "dragleave", |_| Some(Message::Drag(-1))),
            listen_to_drag(context, "dragover", |_| None),
            listen_to_drag(context, "drop", |drag| {
                Some(Message::Open(browser::files(drag.data_transfer()?.files())))
            }),
        ];
        Self {
            state: State::default(),
            file_input: NodeRef::default(),
            drag_depth: 0,
            _drag_listeners,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Act(action) => self.state.apply(action),
            Message::Drag(change) => self.drag_depth = (self.drag_depth + change).max(0),
            Message::ChooseFiles => {
                self.file_input.cast::<HtmlInputElement>().iter().for_each(|input| input.click())
            }
            Message::Open(files) => {
                self.drag_depth = 0;
                let added = self
                    .state
                    .add_files(files.iter().map(|file| (file.name(), file.size() as u64)));
                for (file, open) in files.iter().zip(added) {
                    let id = open.id;
                    let on_report = context
                        .link()
                        .callback(move |report| Message::Act(Action::Report(id, report)));
                    match Handle::start(&context.props().worker_script, file, on_report.clone()) {
                        Ok(worker) => drop(open.worker.replace(Some(worker))),
                        Err(error) => on_report.emit(Report::Died(browser::describe(&error))),
                    }
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (state, link) = (&self.state, context.link());
        let act = link.callback(Message::Act);
        let choose_files = link.callback(|()| Message::ChooseFiles);
        let chosen = link.callback(|event: Event| {
            let input: HtmlInputElement = event.target_unchecked_into();
            let files = browser::files(input.files());
            // So that choosing the same file again, after a rebuild, is a change.
            input.set_value("");
            Message::Open(files)
        });
        html! {
            <div class={classes!("app", (self.drag_depth > 0).then_some("dragging"))}>
                { top_bar(state, &act, &choose_files) }
                { view::progress(state, &act) }
                { view::failures(state, &act) }
                { match state.screen {
                    Screen::Start => html! { <Start {choose_files} open={link.callback(Message::Open)} /> },
                    Screen::Reference => html! { <Reference /> },
                    Screen::Inspect => self.inspect(&act),
                } }
                <input ref={&self.file_input} class="file-input" type="file" multiple=true tabindex="-1" aria-hidden="true" onchange={chosen} />
                { view::shared_patterns() }
            </div>
        }
    }
}

impl App {
    fn inspect(&self, act: &Callback<Action>) -> Html {
        let state = &self.state;
        let notices = state.file_in_view().map(view::problems).unwrap_or_default();
        html! {
            <div class={classes!("workspace", state.list_is_open.then_some("list-open"))}>
                <KernelList listed={state.listed.clone()} filter={&state.filter} sort={state.sort} selected={state.kernel} {act} />
                if let Some(subject) = state.subject() {
                    <Inspect {subject} part={state.part} shows_metadata={state.shows_metadata} metadata={&state.metadata} {notices} {act} />
                } else if let Some(file) = state.file_in_view() {
                    <main class="no-kernels">{ view::no_kernels(file) }{ notices }</main>
                }
            </div>
        }
    }
}
