//! The command's allocator, which ends it with a message and exit code 2 when memory runs out.

use std::alloc::{GlobalAlloc, Layout};
use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use kernarg_core::Cause;
use mimalloc::MiMalloc;

/// A library's kernels are millions of small allocations, freed on other threads, which mimalloc
/// is quick at. Left to itself, Rust would abort at a failed one.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

static EXITS: AtomicBool = AtomicBool::new(false);

/// Without this, as in a Python program, a large read that gets no memory is an error to handle.
pub fn exit_when_out_of_memory() {
    EXITS.store(true, Ordering::Relaxed);
}

#[inline]
fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() && EXITS.load(Ordering::Relaxed) { exit() } else { memory }
}

/// It allocates nothing.
#[cold]
fn exit() -> ! {
    static MESSAGE: Once = Once::new();
    MESSAGE.call_once(|| drop(writeln!(io::stderr(), "error: {}", Cause::OutOfMemory)));
    signal_hook::low_level::exit(2)
}

#[expect(unsafe_code, reason = "stable Rust has no other hook for a failed allocation")]
// SAFETY: each call goes to mimalloc with the caller's own arguments and promises.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { MiMalloc.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}
