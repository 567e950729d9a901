//! Hooks on every way in which a program gets memory that a device can reach.
//!
//! Each passes on the arguments that it was given, and reads a result only after success.

use crate::api::{self, Api, SUCCESS, Status, call};
use crate::record::Kind;
use crate::session;

pub unsafe fn install(api: &Api) {
    // SAFETY: the signatures are those of `hsa.h` and `hsa_ext_amd.h`.
    unsafe {
        api.hook(api::MEMORY_ALLOCATE, memory_allocate as _);
        api.hook(api::MEMORY_FREE, memory_free as _);
        api.hook(api::POOL_ALLOCATE, pool_allocate as _);
        api.hook(api::POOL_FREE, pool_free as _);
        api.hook(api::ALLOW_ACCESS, allow_access as _);
        api.hook(api::LOCK, lock as _);
        api.hook(api::LOCK_TO_POOL, lock_to_pool as _);
        api.hook(api::UNLOCK, unlock as _);
        api.hook(api::IPC_ATTACH, ipc_attach as _);
        api.hook(api::IPC_DETACH, ipc_detach as _);
        api.hook(api::SVM_SET, svm_set as _);
        api.hook(api::VMEM_MAP, vmem_map as _);
        api.hook(api::VMEM_UNMAP, vmem_unmap as _);
    }
}

fn tell<const N: usize>(status: Status, kind: Kind, words: impl FnOnce() -> [u64; N]) -> Status {
    if status == SUCCESS {
        session::send(kind, &words(), &[]);
    }
    status
}

/// Before the call, since another thread may get the address as soon as it is free.
fn freeing(start: u64) {
    session::with(|session| {
        session.probed.fill(0);
        session.stacks.send(&mut session.channel);
        session.channel.send(Kind::Free, &[start], &[]);
    });
}

unsafe extern "C-unwind" fn memory_allocate(region: u64, size: u64, start: *mut u64) -> Status {
    unsafe { tell(call!(MEMORY_ALLOCATE(region, size, start)), Kind::Allocate, || [*start, size]) }
}

unsafe extern "C-unwind" fn memory_free(start: u64) -> Status {
    freeing(start);
    unsafe { call!(MEMORY_FREE(start)) }
}

unsafe extern "C-unwind" fn pool_allocate(
    pool: u64,
    size: u64,
    flags: u32,
    start: *mut u64,
) -> Status {
    let words = |start| {
        let owner = api::pointer_info(start).map_or(0, |info| info.owner);
        [start, size, owner, api::is_gpu(owner).into()]
    };
    unsafe {
        tell(call!(POOL_ALLOCATE(pool, size, flags, start)), Kind::Allocate, || words(*start))
    }
}

unsafe extern "C-unwind" fn pool_free(start: u64) -> Status {
    freeing(start);
    unsafe { call!(POOL_FREE(start)) }
}

unsafe extern "C-unwind" fn allow_access(
    count: u32,
    agents: *const u64,
    flags: usize,
    start: u64,
) -> Status {
    let status = unsafe { call!(ALLOW_ACCESS(count, agents, flags, start)) };
    (0..count as usize).fold(status, |status, at| {
        tell(status, Kind::Allow, || [start, unsafe { *agents.add(at) }])
    })
}

unsafe extern "C-unwind" fn lock(
    host: u64,
    size: u64,
    agents: usize,
    count: i32,
    start: *mut u64,
) -> Status {
    unsafe {
        tell(call!(LOCK(host, size, agents, count, start)), Kind::Lock, || [host, *start, size])
    }
}

unsafe extern "C-unwind" fn lock_to_pool(
    host: u64,
    size: u64,
    agents: usize,
    count: i32,
    pool: u64,
    flags: u32,
    start: *mut u64,
) -> Status {
    unsafe {
        tell(call!(LOCK_TO_POOL(host, size, agents, count, pool, flags, start)), Kind::Lock, || {
            [host, *start, size]
        })
    }
}

unsafe extern "C-unwind" fn unlock(host: u64) -> Status {
    session::with(|session| {
        session.probed.fill(0);
        session.channel.send(Kind::Unlock, &[host], &[]);
    });
    unsafe { call!(UNLOCK(host)) }
}

unsafe extern "C-unwind" fn ipc_attach(
    handle: usize,
    size: u64,
    count: u32,
    agents: usize,
    start: *mut u64,
) -> Status {
    unsafe {
        tell(call!(IPC_ATTACH(handle, size, count, agents, start)), Kind::Allocate, || {
            [*start, size]
        })
    }
}

unsafe extern "C-unwind" fn ipc_detach(start: u64) -> Status {
    freeing(start);
    unsafe { call!(IPC_DETACH(start)) }
}

/// Managed memory. It ends with a `munmap`, which the runtime does not hear of.
unsafe extern "C-unwind" fn svm_set(
    start: u64,
    size: u64,
    attributes: usize,
    count: usize,
) -> Status {
    tell(unsafe { call!(SVM_SET(start, size, attributes, count)) }, Kind::Lock, || [0, start, size])
}

unsafe extern "C-unwind" fn vmem_map(
    start: u64,
    size: u64,
    offset: u64,
    handle: u64,
    flags: u64,
) -> Status {
    tell(unsafe { call!(VMEM_MAP(start, size, offset, handle, flags)) }, Kind::Allocate, || {
        [start, size]
    })
}

unsafe extern "C-unwind" fn vmem_unmap(start: u64, size: u64) -> Status {
    freeing(start);
    unsafe { call!(VMEM_UNMAP(start, size)) }
}
