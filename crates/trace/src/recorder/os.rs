//! What the recorder asks of Linux and glibc.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

pub const PAGE: u64 = 4096;

unsafe extern "C" {
    fn syscall(number: i64, ...) -> i64;
    fn mincore(page: u64, size: usize, answer: *mut u8) -> i32;
    fn getrlimit(resource: i32, limits: *mut [u64; 2]) -> i32;
    fn dl_iterate_phdr(
        visit: unsafe extern "C" fn(&Loaded, usize, *mut c_void) -> i32,
        data: *mut c_void,
    ) -> i32;
    fn backtrace(frames: *mut u64, most: i32) -> i32;
    safe fn getauxval(kind: u64) -> u64;
    safe fn sbrk(change: isize) -> u64;
    safe fn __errno_location() -> *mut i32;
    pub safe fn pthread_atfork(before: usize, parent: usize, child: extern "C" fn()) -> i32;
    pub safe fn _exit(code: i32) -> !;
}

/// Runs `work`, and leaves `errno` as the program had it.
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: it is this thread's own.
    let saved = unsafe { __errno_location().read() };
    let result = work();
    // SAFETY: likewise.
    unsafe { __errno_location().write(saved) };
    result
}

/// The kernel reads a signal mask before it looks at what to do with it, so a call that does nothing
/// tells whether an address can be read, in a device's memory too.
fn is_readable(address: u64) -> bool {
    const SET_SIGNAL_MASK: i64 = 14;
    const INVALID: i32 = 22;
    // SAFETY: -1 is no way to change the mask.
    address >= PAGE
        && unsafe {
            syscall(SET_SIGNAL_MASK, -1i64, address & !7, 0usize, 8usize) == -1
                && __errno_location().read() == INVALID
        }
}

/// Appends the bytes at `address`, as far as they can be read.
pub fn read_into(bytes: &mut Vec<u8>, mut address: u64, size: u64) {
    let end = address.saturating_add(size);
    while address < end && is_readable(address) {
        let size = (end - address).min(PAGE - address % PAGE) as usize;
        bytes.reserve(size);
        // SAFETY: the page is readable, and there is room.
        unsafe {
            bytes
                .as_mut_ptr()
                .add(bytes.len())
                .copy_from_nonoverlapping(address as *const u8, size);
            bytes.set_len(bytes.len() + size);
        }
        address += size as u64;
    }
}

pub fn is_mapped(address: u64) -> bool {
    // SAFETY: it writes one byte for one page.
    unsafe { mincore(address & !(PAGE - 1), 1, &mut 0) == 0 }
}

/// From the program's headers to the end of its heap.
pub fn data_and_heap() -> Range<u64> {
    const PROGRAM_HEADERS: u64 = 3;
    static START: std::sync::LazyLock<u64> =
        std::sync::LazyLock::new(|| getauxval(PROGRAM_HEADERS));
    *START..sbrk(0)
}

/// Writing more would raise SIGXFSZ in the program.
pub fn may_write(size: usize) -> bool {
    const FILE_SIZE: i32 = 1;
    let mut limits = [0; 2];
    // SAFETY: it fills two numbers.
    unsafe { getrlimit(FILE_SIZE, &mut limits) == 0 && size as u64 <= limits[0] }
}

pub fn return_addresses(frames: &mut [u64]) -> &[u64] {
    // SAFETY: it fills no more than it is told.
    let count = unsafe { backtrace(frames.as_mut_ptr(), frames.len() as i32) };
    &frames[..count.max(0) as usize]
}

/// The start of `dl_phdr_info`.
#[repr(C)]
struct Loaded {
    bias: u64,
    path: *const c_char,
    segments: *const [u64; 7],
    count: u16,
}

/// A program or a shared library.
pub struct Module {
    pub range: Range<u64>,
    pub bias: u64,
    pub path: PathBuf,
}

/// `dladdr` would take the lock that a thread holds while it runs a library's constructors.
pub fn module_at(address: u64) -> Option<Module> {
    type Search = (u64, Option<Module>);
    unsafe extern "C" fn visit(loaded: &Loaded, _: usize, search: *mut c_void) -> i32 {
        const LOAD: u32 = 1;
        // SAFETY: glibc gives the headers and the path, and `search` is the one below.
        let ((address, found), segments, path) = unsafe {
            (
                &mut *search.cast::<Search>(),
                std::slice::from_raw_parts(loaded.segments, loaded.count.into()),
                CStr::from_ptr(loaded.path),
            )
        };
        let ranges = segments
            .iter()
            .filter(|it| it[0] as u32 == LOAD)
            .map(|it| (loaded.bias.wrapping_add(it[2]), it[5]));
        *found = ranges
            .map(|(start, size)| start..start.saturating_add(size))
            .find(|range| range.contains(address))
            .map(|range| Module {
                range,
                bias: loaded.bias,
                path: OsStr::from_bytes(path.to_bytes()).into(),
            });
        found.is_some().into()
    }
    let mut search: Search = (address, None);
    // SAFETY: `visit` takes a `Search`.
    unsafe { dl_iterate_phdr(visit, (&raw mut search).cast()) };
    search.1
}
