//! The worker's side: works through a file in slices of time, and answers the page in between.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use js_sys::{Array, Date, Uint8Array};
use kernarg_core::LayoutFile;
use kernarg_core::input::Examined;
use wasm_bindgen::prelude::*;
use web_sys::MessageEvent;

use super::batcher::Batcher;
use super::comparer::compare;
use super::errand::Errand;
use super::examiner::Examiner;
use super::files::{Input, Uploaded};
use super::launches::Launches;
use super::lister::{Lister, Listing};
use super::post::{decoded, scope, send};
use super::protocol::{OtherFiles, Report, Request};
use super::unit_reader::UnitReader;
use super::warm_up::warm_up;
use crate::browser;
use crate::samples;
use crate::upload::Upload;

const SLICE_MILLISECONDS: u32 = 100;
/// Helpers start, and say that they have, only between slices.
const SHORT_SLICE_MILLISECONDS: u32 = 25;

pub fn serve() {
    std::panic::set_hook(Box::new(|panic| send(&Report::Died(panic.to_string()))));
    let (mut served, mut helping) = (Served::default(), None);
    let on_message = Closure::<dyn FnMut(_)>::new(move |message: MessageEvent| {
        browser::reserve_memory();
        match message.data().dyn_into::<Array>() {
            Ok(parts) if let Some(reader) = &mut helping => Errand::received(&parts).run(reader),
            Ok(parts) if parts.get(0).is_instance_of::<Uint8Array>() => send(&compare(
                decoded(&parts.get(0)),
                [1, 2].map(|side| Uploaded::new(&parts.get(side))),
            )),
            Ok(parts) if let Some(sender) = parts.get(0).as_f64() => {
                helping =
                    open(&parts.get(1)).ok().map(|input| UnitReader::new(input, sender as usize));
                helping.iter_mut().for_each(|reader| Errand::default().run(reader));
            }
            Ok(upload) => match open(&upload) {
                Ok(input) => served = list(input, upload.into()),
                Err(error) => send(&Report::Done(Err(error.to_string()))),
            },
            Err(bytes) => answer(decoded(&bytes), &served),
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

/// What answers the page's requests. A layout file has no code objects to come back to.
#[derive(Default)]
struct Served {
    examiner: Option<Rc<RefCell<Examiner>>>,
    launches: Option<Launches>,
    others: Rc<Cell<OtherFiles>>,
}

/// The worker ends with its file.
fn open(upload: &JsValue) -> Result<&'static Input, kernarg_core::input::Error> {
    Ok(Box::leak(Box::new(Input::open(Uploaded::new(upload))?)))
}

/// Starts to list.
fn list(input: &'static Input, upload: JsValue) -> Served {
    if let Some(file) = input.layout_file() {
        let launches = Launches::new(input);
        list_layouts(file);
        launches
            .iter()
            .flat_map(|it| [Some(it.summary()), it.of_most_interest(None)])
            .flatten()
            .for_each(|report| send(&report));
        return Served { launches, ..Served::default() };
    }
    let examiner = Rc::new(RefCell::new(Examiner::new(input)));
    let others = Rc::<Cell<_>>::default();
    work(Some(Box::new(Lister::new(input, upload))), examiner.clone(), others.clone());
    Served { examiner: Some(examiner), launches: None, others }
}

fn list_layouts(file: &LayoutFile) {
    if let Some(sides) = file.sides() {
        return send(&Report::Sides(sides.map(|side| Batcher::whole(&side)), file.notes()));
    }
    Batcher::whole(&file.objects()).into_iter().for_each(|batch| send(&Report::Batch(batch)));
    send(&Report::Done(Ok(file.notes())));
}

/// Lists every kernel, and then checks them all, which reads their code and can wait for others.
fn work(
    mut lister: Option<Box<Lister>>,
    examiner: Rc<RefCell<Examiner>>,
    others: Rc<Cell<OtherFiles>>,
) {
    let start = Date::now();
    let is_within = |milliseconds| Date::now() - start < f64::from(milliseconds);
    let mut pause = 0;
    if let Some(listing) = &mut lister {
        let has_time = |awaits_help| {
            is_within(if awaits_help { SHORT_SLICE_MILLISECONDS } else { SLICE_MILLISECONDS })
        };
        match listing.list_while(&has_time, others.get(), &mut examiner.borrow_mut().listed) {
            Listing::Partial => {}
            Listing::Whole => lister = None,
            Listing::Failed => return,
        }
    } else if others.get() == OtherFiles::Listing {
        pause = SLICE_MILLISECONDS;
    } else if !examiner.borrow_mut().check_while(&|| is_within(SLICE_MILLISECONDS)) {
        return;
    }
    Timeout::new(pause, move || work(lister, examiner, others)).forget();
}

fn answer(request: Request, Served { examiner, launches, others }: &Served) {
    let examiner = examiner.as_deref().map(RefCell::borrow_mut);
    let of_trace = |answer: &dyn Fn(&Launches) -> Option<Report>| {
        launches.iter().filter_map(answer).for_each(|report| send(&report))
    };
    match request {
        Request::MakeRoomFor(now) => others.set(now),
        Request::WarmUp => {
            let uploads = Upload::of_files(&samples::LIBRARY.files());
            uploads.iter().flat_map(|upload| open(&upload.message())).for_each(warm_up)
        }
        Request::Launches(query) => of_trace(&|launches| Some(launches.page(query))),
        Request::Launch(number) => of_trace(&|launches| launches.numbered(number)),
        Request::LaunchOf(kernel) => of_trace(&|launches| launches.of_most_interest(kernel)),
        Request::Metadata(kernel) => {
            let text = match examiner.map(|mut examiner| examiner.kernel(kernel)) {
                Some(Some(raw)) => kernarg_render::metadata::of_kernel(&raw),
                Some(None) => "The file changed since it was read. Open it again.".into(),
                None => "This file holds layouts only, and no raw metadata.".into(),
            };
            send(&Report::Metadata { kernel, text });
        }
        Request::Examine(kernel) => {
            if let Some(found) =
                examiner.and_then(|mut examiner| examiner.kernel::<Examined>(kernel))
            {
                send(&Report::Examined { kernel, found: Rc::new(found.into()) });
            }
        }
    }
}
