//! An HSA tool library that tells `kernarg trace` of a process's allocations, code and dispatches.
//!
//! It changes no packet and no argument, and adds barriers only before a launch that is to be kept.
//! If anything fails, it falls silent and the program goes on.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]
#![expect(unsafe_code, reason = "it stands between a program and a C runtime")]

mod api;
mod code;
mod keep;
mod memory;
mod os;
mod packets;
mod queues;
#[path = "../record.rs"]
#[expect(dead_code, reason = "the command uses the rest")]
mod record;
#[path = "../ring.rs"]
#[expect(dead_code, reason = "the command uses the rest")]
mod ring;
mod session;
mod stacks;

use api::{Api, RootTable};
use record::Kind;

/// ROCr calls this at each first `hsa_init`.
///
/// # Safety
///
/// `root` is ROCr's `HsaApiTable`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn OnLoad(root: *const RootTable) -> bool {
    let load = || {
        // A panic's message would land in the program's output.
        std::panic::set_hook(Box::new(|_| {}));
        if !session::start() {
            return;
        }
        // SAFETY: by this function's contract.
        match unsafe { Api::open(root) } {
            Ok(api) => {
                if let Some(note) = api.novelty() {
                    session::send(Kind::Note, &[], note.as_bytes());
                }
                // SAFETY: each hook has its entry's signature, and no other thread runs HSA yet.
                unsafe {
                    memory::install(api);
                    code::install(api);
                    queues::install(api);
                }
            }
            Err(reason) => session::send(Kind::Blind, &[], reason.as_bytes()),
        }
    };
    std::panic::catch_unwind(load).is_ok()
}
