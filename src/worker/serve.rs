//! The worker's side: works through a file in slices of time, and answers the page in between.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use js_sys::{Array, Date, Uint8Array};
use kernarg_render::described::Described;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::batcher::Batcher;
use super::comparer::compare;
use super::lister::Lister;
use super::member::Member;
use super::objects::Objects;
use super::protocol::{Report, Request};
use crate::browser;
use crate::state::Catalog;

const SLICE_MILLISECONDS: f64 = 100.0;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn send(report: &Report) {
    browser::reserve_memory();
    let bytes = postcard::to_allocvec(report).expect_throw("a report can be encoded");
    let buffer = Uint8Array::from(&bytes[..]).buffer();
    let posted = scope().post_message_with_transfer(&buffer, &Array::of1(&buffer));
    posted.expect_throw("bytes can be posted");
}

pub fn serve() {
    std::panic::set_hook(Box::new(|panic| send(&Report::Died(panic.to_string()))));
    let (mut objects, mut sides) = (None, Default::default());
    let on_message = Closure::<dyn FnMut(_)>::new(move |message: MessageEvent| {
        match message.data().dyn_into::<Array>() {
            Ok(upload) => {
                let (is_folder, files) = (upload.get(0).is_truthy(), upload.get(1));
                objects = open(Member::all(files.unchecked_ref(), is_folder));
            }
            Err(bytes) => {
                browser::reserve_memory();
                let request = postcard::from_bytes(&Uint8Array::new(&bytes).to_vec());
                answer(
                    request.expect_throw("the page sends requests"),
                    objects.as_deref(),
                    &mut sides,
                );
            }
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

/// Starts to list. A file that only describes layouts has no objects to come back to.
fn open(members: Vec<&'static Member>) -> Option<Rc<RefCell<Objects>>> {
    let file = members.first().filter(|member| member.path.is_none());
    match file.map_or(Ok(None), |file| Described::read(&file.source)) {
        Ok(None) => {
            let objects = Rc::<RefCell<Objects>>::default();
            work(Some(Box::new(Lister::new(members))), objects.clone());
            return Some(objects);
        }
        Ok(Some(described)) => list_described(&described),
        Err(reason) => send(&Report::Done(Err(reason))),
    }
    None
}

fn list_described(described: &Described) {
    let objects = described.objects();
    let sides = match described {
        Described::Diff(patch) => Some(patch.sides.each_ref().map(Vec::as_slice)),
        Described::Link(link) if link.second.is_some() => Some(objects.split_at(1).into()),
        _ => None,
    };
    if let Some(sides) = sides {
        return send(&Report::Sides(sides.map(Batcher::whole), described.notes()));
    }
    Batcher::whole(&objects).into_iter().for_each(|batch| send(&Report::Batch(batch)));
    send(&Report::Done(Ok(described.notes())));
}

/// Lists every kernel, and then checks them all, which reads their code.
fn work(mut lister: Option<Box<Lister>>, objects: Rc<RefCell<Objects>>) {
    let deadline = Date::now() + SLICE_MILLISECONDS;
    let has_time = || Date::now() < deadline;
    if let Some(listing) = &mut lister {
        if !listing.list_while(&has_time, &mut objects.borrow_mut()) {
            lister = None;
        }
    } else if !objects.borrow_mut().check_while(&has_time) {
        return;
    }
    Timeout::new(0, move || work(lister, objects)).forget();
}

fn answer(request: Request, objects: Option<&RefCell<Objects>>, sides: &mut [Catalog; 2]) {
    let objects = objects.map(RefCell::borrow_mut);
    match request {
        Request::Metadata(kernel) => {
            let text = match objects.map(|mut objects| objects.metadata(kernel)) {
                Some(Some(text)) => text,
                Some(None) => "The file changed since it was read. Open it again.".into(),
                None => "This file holds layouts only, and no raw metadata.".into(),
            };
            send(&Report::Metadata { kernel, text });
        }
        Request::Examine(kernel) => {
            if let Some(found) = objects.and_then(|mut objects| objects.examine(kernel)) {
                send(&Report::Examined { kernel, found: found.into() });
            }
        }
        Request::Take { side, batch } => sides[side].add_kernels(&batch),
        Request::Compare { is_one_file, targets, base } => {
            let catalogs = [&sides[0], &sides[usize::from(!is_one_file)]];
            send(&Report::Changes(compare(catalogs, targets, &base)));
        }
    }
}
