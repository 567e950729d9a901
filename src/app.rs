//! The root component: takes files in, holds the state, and picks the screen.

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use kernarg_core::abi::Abi;
use web_sys::{DataTransfer, File, HtmlInputElement};
use yew::prelude::*;

use crate::address::Address;
use crate::state::{Action, Screen, State};
use crate::upload::Upload;
use crate::view::{self, Draft, Inspect, KernelList, Later, Reference, Start, top_bar};
use crate::worker::Handle;
use crate::{browser, intake};

/// Browsers limit how often the address may change, and a held key would pass that.
const ADDRESS_DELAY_MILLISECONDS: u32 = 100;
/// Drawing after every report would take the processor from the worker.
const PROGRESS_DELAY_MILLISECONDS: u32 = 250;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub worker_script: AttrValue,
}

pub enum Message {
    Act(Action),
    Open(Vec<File>),
    Dropped(DataTransfer),
    Read(Vec<Upload>),
    OpenLink(String),
    /// The user changed the address, or went back or forward.
    Navigated,
    UpdateAddress,
    DrawProgress,
    Draft(Draft),
    ChooseFiles,
    /// A drag of files entered (1) or left (-1) an element.
    Drag(i32),
}

pub struct App {
    state: State,
    file_input: NodeRef,
    draft: Draft,
    drag_depth: i32,
    address: Address,
    address_timer: Option<Timeout>,
    progress_timer: Option<Timeout>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let (mut state, mut address) = (State::default(), Address::default());
        address.lead(&mut state);
        Self {
            state,
            file_input: NodeRef::default(),
            draft: Draft::default(),
            drag_depth: 0,
            address,
            address_timer: None,
            progress_timer: None,
            _listeners: intake::listen(&context.link().callback(|message| message)),
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let is_minor = matches!(&message, Message::Act(action) if action.is_minor());
        let is_progress = matches!(&message, Message::Act(action) if action.is_progress());
        let is_heavy = matches!(&message, Message::Act(action) if action.is_heavy());
        let place = self.state.place();
        // The entry that is left behind must hold its last selection.
        if !is_minor
            && self.address_timer.take().is_some()
            && !matches!(message, Message::Navigated)
        {
            self.address.follow(&self.state, false);
        }
        match message {
            Message::Act(action) => self.state.apply(action),
            Message::Open(files) => self.open(context, Upload::of_files(&files)),
            Message::Dropped(data) => {
                let uploads = Upload::of_drop(&data);
                context.link().send_future(async { Message::Read(uploads.await) });
            }
            Message::Read(uploads) => self.open(context, uploads),
            Message::OpenLink(text) => self.state.open_link(&text),
            Message::Navigated => self.address.lead(&mut self.state),
            Message::Draft(draft) => self.draft = draft,
            Message::UpdateAddress => return false,
            Message::DrawProgress => {}
            Message::Drag(change) => self.drag_depth = (self.drag_depth + change).max(0),
            Message::ChooseFiles => {
                self.file_input.cast::<HtmlInputElement>().iter().for_each(|input| input.click())
            }
        }
        self.state.examine_in_view();
        self.state.search_for_changes(|| {
            let on_report =
                context.link().callback(|report| Message::Act(Action::Compared(report)));
            Handle::start(&context.props().worker_script, &on_report)
        });
        if is_progress && place == self.state.place() {
            let draw = || later(context, PROGRESS_DELAY_MILLISECONDS, Message::DrawProgress);
            self.progress_timer.get_or_insert_with(draw);
            return false;
        }
        if is_minor {
            self.address_timer =
                Some(later(context, ADDRESS_DELAY_MILLISECONDS, Message::UpdateAddress));
        } else if self.address.is_behind(&self.state) {
            self.address.follow(&self.state, true);
        }
        self.progress_timer = is_heavy.then(|| later(context, 0, Message::DrawProgress));
        !is_heavy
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
        let on_inspect = act.reform(|kernel| Action::OpenPlanned(Box::new(kernel)));
        let plan = (state.screen == Screen::Start)
            .then(|| view::plan_box(&self.draft, &link.callback(Message::Draft), &on_inspect));
        html! {
            <div class={classes!("app", (self.drag_depth > 0).then_some("dragging"))}>
                { top_bar(state, &act, &choose_files) }
                { view::progress(state, &act) }
                { view::failures(state, &act) }
                { match (state.screen, state.comparing) {
                    (Screen::Start, _) => html! {
                        <Start {choose_files} open={link.callback(Message::Open)} {plan} />
                    },
                    (Screen::Reference, _) => html! { <Reference /> },
                    (Screen::Compare, Some(comparing)) => view::compare(state, comparing, &act),
                    (Screen::Inspect | Screen::Compare, _) => self.inspect(&act),
                } }
                <input ref={&self.file_input} class="file-input" type="file" multiple=true
                    tabindex="-1" aria-hidden="true" onchange={chosen} />
                { view::shared_patterns() }
            </div>
        }
    }
}

fn later(context: &Context<App>, milliseconds: u32, message: Message) -> Timeout {
    let link = context.link().clone();
    Timeout::new(milliseconds, move || link.send_message(message))
}

impl App {
    fn open(&mut self, context: &Context<Self>, uploads: Vec<Upload>) {
        self.drag_depth = 0;
        let named = uploads.iter().map(|upload| (upload.name.clone(), upload.size()));
        for (upload, open) in uploads.iter().zip(self.state.add_files(named)) {
            open.notes.replace(upload.warnings.clone());
            let id = open.id;
            let on_report =
                context.link().callback(move |report| Message::Act(Action::Report(id, report)));
            let worker = Handle::start(&context.props().worker_script, &on_report);
            open.worker.replace(worker.inspect(|worker| worker.read(upload)));
        }
    }

    fn inspect(&self, act: &Callback<Action>) -> Html {
        let state = &self.state;
        let notices = state.file_in_view().map(view::problems).unwrap_or_default();
        let view_as = |shown: Abi| {
            let own = if state.projection.is_some() { shown.other() } else { shown };
            view::view_as(own, state.projection, &act.reform(Action::Project))
        };
        html! {
            <div class={classes!("workspace", state.list_is_open.then_some("list-open"))}>
                <KernelList listed={state.listed.clone()} filter={&state.filter} sort={state.sort}
                    only={state.only} selected={state.kernel} {act} />
                if let Some(subject) = state.subject() {
                    <Later typed={&state.filter}>
                        <Inspect view_as={view_as(subject.layout.abi())} {subject} part={state.part}
                            panel={state.panel} host={state.host.clone()}
                            captured={state.captured.clone()} reading={state.reading()}
                            metadata={&state.metadata} {notices} {act} />
                    </Later>
                } else if let Some(file) = state.file_in_view() {
                    <main class="no-kernels">{ view::no_kernels(file) }{ notices }</main>
                }
            </div>
        }
    }
}
