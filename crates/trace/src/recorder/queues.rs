//! Hooks on the making of queues, and on their failures.

use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::api::{self, Api, ERROR, SUCCESS, Status, call};
use crate::packets::{self, Progress};
use crate::record::Kind;
use crate::{os, session};

type OnError = Option<unsafe extern "C-unwind" fn(Status, u64, usize)>;

/// It is never freed, since a failure may be reported while its queue is destroyed.
pub struct Queue {
    pub agent: u64,
    handle: AtomicU64,
    on_error: OnError,
    data: usize,
    pub progress: Mutex<Progress>,
}

pub unsafe fn install(api: &Api) {
    // SAFETY: the signatures are those of `hsa.h` and `hsa_ext_amd.h`.
    unsafe {
        api.hook(api::QUEUE_CREATE, queue_create as _);
        api.hook(api::QUEUES_CREATE, queues_create as _);
        api.hook(api::COUNTED_QUEUE, counted_queue as _);
        call!(EVENT_HANDLER(on_event as *const c_void, 0usize));
    }
}

fn blind(reason: &str) {
    session::send(Kind::Blind, &[], reason.as_bytes());
}

/// Passes on the status of a call that makes a queue whose launches are not seen.
fn blind_if_made(status: Status, reason: &str) -> Status {
    if status == SUCCESS {
        blind(reason);
    }
    status
}

/// Success would keep the runtime from reporting the fault and aborting.
unsafe extern "C" fn on_event(event: *const [u64; 3], _: usize) -> Status {
    const MEMORY_FAULT: u32 = 0;
    const HARDWARE_EXCEPTION: u32 = 1;
    // SAFETY: `hsa_amd_event_t` has its type, then for these an agent, then for a fault its address.
    unsafe {
        match event.cast::<u32>().read() {
            MEMORY_FAULT => session::send(Kind::Fault, &[(*event)[1], (*event)[2]], &[]),
            HARDWARE_EXCEPTION => session::send(Kind::Abort, &[(*event)[1]], &[]),
            _ => {}
        }
    }
    ERROR
}

unsafe extern "C-unwind" fn on_error(status: Status, _inner: u64, queue: &Queue) {
    session::send(Kind::Abort, &[queue.agent, &raw const *queue as u64, status.into()], &[]);
    if let Some(own) = queue.on_error {
        // SAFETY: the program gets its own queue and data, as if nothing stood between.
        unsafe { own(status, queue.handle.load(Ordering::Acquire), queue.data) };
    }
}

fn reaches_host(agent: u64) -> bool {
    const PROFILE: u32 = 4;
    const FULL: u32 = 1;
    const ALL_MEMORY_BY_DEFAULT: u32 = 0x202;
    let mut by_default = 0u64;
    // SAFETY: the answer is one byte.
    unsafe { call!(SYSTEM_INFO(ALL_MEMORY_BY_DEFAULT, &raw mut by_default)) };
    by_default != 0 || api::agent_info(agent, PROFILE) == Some(FULL)
}

unsafe extern "C-unwind" fn queue_create(
    agent: u64,
    size: u32,
    kind: u32,
    own: OnError,
    data: usize,
    private: u32,
    group: u32,
    made: *mut u64,
) -> Status {
    const COOPERATIVE: u32 = 2;
    // SAFETY: the arguments are the caller's, but for a callback that passes each call on.
    unsafe {
        let unseen = |reason| {
            blind_if_made(
                call!(QUEUE_CREATE(agent, size, kind, own, data, private, group, made)),
                reason,
            )
        };
        if kind == COOPERATIVE {
            return unseen(
                "launches on a cooperative queue are not seen, since the runtime shares that queue",
            );
        }
        let queue = &*Box::leak(Box::new(Queue {
            agent,
            handle: 0.into(),
            on_error: own,
            data,
            progress: Mutex::default(),
        }));
        // With no callback, the runtime has its own way to report and abort.
        let callback = if own.is_some() { on_error as *const c_void } else { std::ptr::null() };
        let register = || {
            call!(INTERCEPT_REGISTER(*made, packets::on_packets as *const c_void, queue)) == SUCCESS
        };
        let module = |entry| os::module_at(api::api().next(entry) as u64).map(|module| module.bias);
        // Another tool may make queues that it intercepts too.
        let is_shared = module(api::QUEUE_CREATE) != module(api::INTERCEPT_CREATE)
            && call!(QUEUE_CREATE(agent, size, kind, callback, queue, private, group, made))
                == SUCCESS;
        if !(is_shared && register()) {
            if is_shared {
                call!(QUEUE_DESTROY(*made));
            }
            if call!(INTERCEPT_CREATE(agent, size, kind, callback, queue, private, group, made))
                != SUCCESS
            {
                return unseen("the runtime refused to let a queue be intercepted");
            }
            if !register() {
                blind("the runtime refused to let a queue be intercepted");
            }
        }
        queue.handle.store(*made, Ordering::Release);
    }
    session::send(Kind::Queue, &[reaches_host(agent).into()], &[]);
    SUCCESS
}

/// Version 1 of `hsa_amd_queue_create_desc_t`, for a compute queue.
#[repr(C)]
struct Description {
    version: u16,
    _placement: u16,
    engine: [u8; 4],
    bytes: u32,
    priority: u32,
    on_error: OnError,
    data: usize,
    queue: u64,
    mask: usize,
    kind: u32,
    private: u32,
    mask_bits: u32,
    _rest: [u32; 9],
}

const _: () = assert!(size_of::<Description>() == 96);

unsafe extern "C-unwind" fn queues_create(agent: u64, all: *mut Description, count: u32) -> Status {
    const COMPUTE: u8 = 0;
    const PACKET_SIZE: u32 = 64;
    // SAFETY: the caller gives `count` descriptions, whose size their version tells.
    unsafe {
        if all.is_null() || count == 0 {
            return call!(QUEUES_CREATE(agent, all, count));
        }
        if (*all).version != 1 {
            let reason =
                "a queue was made through a version of hsa_amd_queue_create that is unknown";
            return blind_if_made(call!(QUEUES_CREATE(agent, all, count)), reason);
        }
        let create = |it: &mut Description| {
            if it.engine[0] != COMPUTE {
                return call!(QUEUES_CREATE(agent, &raw mut *it, 1u32));
            }
            it.queue = 0;
            let status = queue_create(
                agent,
                it.bytes / PACKET_SIZE,
                it.kind,
                it.on_error,
                it.data,
                it.private,
                u32::MAX,
                &mut it.queue,
            );
            if status == SUCCESS {
                call!(SET_PRIORITY(it.queue, it.priority));
                if it.mask_bits > 0 {
                    call!(SET_CU_MASK(it.queue, it.mask_bits, it.mask));
                }
            }
            status
        };
        let statuses: Vec<_> =
            std::slice::from_raw_parts_mut(all, count as usize).iter_mut().map(create).collect();
        statuses.into_iter().find(|&status| status != SUCCESS).unwrap_or(SUCCESS)
    }
}

unsafe extern "C-unwind" fn counted_queue(
    agent: u64,
    kind: u32,
    priority: u32,
    own: OnError,
    data: usize,
    flags: u64,
    made: usize,
) -> Status {
    // SAFETY: the arguments are the caller's.
    let status = unsafe { call!(COUNTED_QUEUE(agent, kind, priority, own, data, flags, made)) };
    blind_if_made(status, "launches on a queue from hsa_amd_counted_queue_acquire are not seen")
}
