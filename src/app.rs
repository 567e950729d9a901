//! The root component: takes files in, holds the state, and picks the screen.

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use web_sys::{DataTransfer, File, HtmlInputElement};
use yew::prelude::*;

use crate::address::Address;
use crate::state::{Action, Panel, Screen, State, ValuesAction};
use crate::upload::Upload;
use crate::view::{self, Draft, Reference, Start, top_bar};
use crate::worker::Handle;
use crate::{browser, intake, rehearsal};

/// Browsers limit how often the address may change, and a held key would pass that.
const ADDRESS_DELAY_MILLISECONDS: u32 = 100;
/// Drawing after every report would take the processor from the worker.
const PROGRESS_DELAY_MILLISECONDS: u32 = 250;

/// Longer text from the dump's box is read by a worker.
const LONGEST_TYPED: usize = 256 << 10;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub worker_script: AttrValue,
}

pub enum Message {
    Act(Action),
    Open(Vec<File>),
    Dropped {
        data: DataTransfer,
        is_host_code: bool,
    },
    OpenHostCode(Vec<Upload>),
    Read(Vec<Upload>),
    /// The user changed the address, or went back or forward.
    Navigated,
    UpdateAddress,
    DrawProgress,
    Draft(Draft),
    ChooseFiles,
    /// A drag of files entered (1) or left (-1) an element.
    Drag(i32),
    SpareDied,
}

pub struct App {
    state: State,
    file_input: NodeRef,
    draft: Draft,
    drag_depth: i32,
    /// A worker that starts while the user is still choosing or dragging its file.
    spare: Option<Handle>,
    address: Address,
    address_timer: Option<Timeout>,
    progress_timer: Option<Timeout>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let mut state = State::default();
        let address = Address::start(&mut state);
        if state.view.screen == Screen::Start {
            rehearsal::start(context.props().worker_script.clone());
        }
        Self {
            state,
            file_input: NodeRef::default(),
            draft: Draft::restored(),
            drag_depth: 0,
            spare: None,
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
        let view = self.state.view.clone();
        // The entry that is left behind must hold its last selection.
        if !is_minor
            && self.address_timer.take().is_some()
            && !matches!(message, Message::Navigated)
        {
            self.address.follow(&self.state, false);
        }
        if matches!(message, Message::Drag(1) | Message::ChooseFiles) && self.spare.is_none() {
            let on_report = context.link().callback(|_| Message::SpareDied);
            self.spare = Handle::start(&context.props().worker_script, &on_report);
        }
        match message {
            Message::SpareDied => self.spare = None,
            Message::Act(Action::Values(ValuesAction::Text(text)))
                if text.len() > LONGEST_TYPED =>
            {
                context.link().send_message_batch(Vec::from_iter(intake::as_file(&text)))
            }
            Message::Act(action) => self.state.apply(action),
            Message::Open(files) => self.open(context, Upload::of_files(&files)),
            Message::Dropped { data, is_host_code } => {
                let uploads = Upload::of_drop(&data);
                let message = if is_host_code { Message::OpenHostCode } else { Message::Read };
                context.link().send_future(async move { message(uploads.await) });
            }
            Message::OpenHostCode(uploads) => self.open_host_code(context, uploads),
            Message::Read(uploads) => self.open(context, uploads),
            Message::Navigated => self.address.lead(&mut self.state),
            Message::Draft(draft) => {
                draft.keep();
                self.draft = draft;
            }
            Message::UpdateAddress => return false,
            Message::DrawProgress => {}
            Message::Drag(change) => self.drag_depth = (self.drag_depth + change).max(0),
            Message::ChooseFiles => {
                self.file_input.cast::<HtmlInputElement>().iter().for_each(|input| input.click())
            }
        }
        self.state.brief_workers();
        self.state.search_for_changes(|| {
            let on_report =
                context.link().callback(|report| Message::Act(Action::Compared(report)));
            Handle::start(&context.props().worker_script, &on_report)
        });
        if is_progress && view == self.state.view {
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
        let plan = (state.view.screen == Screen::Start)
            .then(|| view::plan_box(&self.draft, &link.callback(Message::Draft), &on_inspect));
        html! {
            <div class={classes!("app", (self.drag_depth > 0).then_some("dragging"))}>
                <input ref={&self.file_input} class="file-input" type="file" multiple=true
                    tabindex="-1" aria-hidden="true" onchange={chosen} />
                { top_bar(state, &act, &choose_files) }
                { view::progress(state, &act) }
                { view::failures(state, &act) }
                { match (state.view.screen, state.view.comparing) {
                    (Screen::Start, _) => html! {
                        <Start {choose_files} open={link.callback(Message::Open)} {plan} />
                    },
                    (Screen::Reference, _) => html! { <Reference /> },
                    (Screen::Compare, Some(comparing)) => view::compare(state, comparing, &act),
                    (Screen::Inspect | Screen::Compare, _) => view::workspace(state, &act),
                } }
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
    fn open_host_code(&mut self, context: &Context<Self>, uploads: Vec<Upload>) {
        self.drag_depth = 0;
        context.link().send_future(async {
            Message::Act(Action::HostFiles(Upload::host_files(uploads).await))
        });
    }

    fn open(&mut self, context: &Context<Self>, uploads: Vec<Upload>) {
        self.drag_depth = 0;
        let is_expected = self.state.shows(Panel::Host);
        let (sources, uploads): (Vec<_>, Vec<_>) =
            uploads.into_iter().partition(|it| is_expected && it.is_host_source());
        if !sources.is_empty() {
            self.open_host_code(context, sources);
        }
        self.state.start_reading(&uploads, &context.link().callback(Message::Act), |on_report| {
            let spare = self.spare.take().map(|spare| spare.reporting_to(on_report));
            spare.or_else(|| Handle::start(&context.props().worker_script, on_report))
        });
    }
}
