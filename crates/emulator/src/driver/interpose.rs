//! The functions of libc and libdrm through which a runtime reaches the driver.
//!
//! On x86-64, a variadic function takes its integers as any other function does. Every function
//! here has the safety contract of the one that it replaces.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint, c_ulong, c_void};
use std::os::fd::IntoRawFd;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{io, mem, ptr};

use libc::{DIR, FILE, dirent};

use super::backing::anonymous_file;
use super::settings::SETTINGS;
use super::{Driver, errno, kfd, topology};

/// Calls the function that this library hides.
macro_rules! next {
    ($name:ident($($argument:ident: $type:ty),*) -> $result:ty) => {{
        static FOUND: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
        type Function = unsafe extern "C" fn($($type),*) -> $result;
        // SAFETY: libc's function has this signature, and the arguments are the caller's.
        unsafe {
            if FOUND.load(Relaxed).is_null() {
                let name = concat!(stringify!($name), "\0");
                FOUND.store(libc::dlsym(libc::RTLD_NEXT, name.as_ptr().cast()), Relaxed);
            }
            mem::transmute::<*mut c_void, Function>(FOUND.load(Relaxed))($($argument),*)
        }
    }};
}

/// Reports an error as C does.
fn or_errno<T>(result: io::Result<T>, failure: T) -> T {
    result.unwrap_or_else(|error| {
        // SAFETY: every thread has an `errno`.
        unsafe { *libc::__errno_location() = error.raw_os_error().unwrap_or(libc::EIO) };
        failure
    })
}

unsafe fn text<'a>(path: *const c_char) -> Option<&'a str> {
    // SAFETY: a path that is not null is a C string.
    (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) })?.to_str().ok()
}

fn is_device(path: &str) -> bool {
    let minor = path.strip_prefix("/dev/dri/renderD").and_then(|minor| minor.parse().ok());
    path == "/dev/kfd" || minor == Some(topology::RENDER_MINOR)
}

fn open_device() -> c_int {
    let opened = match SETTINGS.open_error {
        Some(code) => Err(errno(code)),
        None => Driver::open().and_then(|driver| driver.backing.open()),
    };
    or_errno(opened.map(IntoRawFd::into_raw_fd), -1)
}

macro_rules! define_open {
    ($name:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(path: *const c_char, flags: c_int, mode: c_uint) -> c_int {
            if unsafe { text(path) }.is_some_and(is_device) {
                return open_device();
            }
            next!($name(path: *const c_char, flags: c_int, mode: c_uint) -> c_int)
        }
    };
}

define_open!(open);
define_open!(open64);

#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(descriptor: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    let [number, kind, ..] = request.to_le_bytes();
    if kind == kfd::IOCTL_TYPE
        && let Some(driver) = Driver::current()
        && driver.backing.is_behind(descriptor)
    {
        return or_errno(unsafe { driver.ioctl(number, argument) }.map(|()| 0), -1);
    }
    next!(ioctl(descriptor: c_int, request: c_ulong, argument: *mut c_void) -> c_int)
}

unsafe fn topology_path<'a>(path: *const c_char) -> Option<&'a str> {
    unsafe { text(path) }?.strip_prefix(topology::ROOT)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> *mut FILE {
    match unsafe { topology_path(path) } {
        Some(path) => or_errno(open_topology(path), ptr::null_mut()),
        None => next!(fopen(path: *const c_char, mode: *const c_char) -> *mut FILE),
    }
}

fn open_topology(path: &str) -> io::Result<*mut FILE> {
    let text = topology::file(path).ok_or(errno(libc::ENOENT))?;
    let file = anonymous_file()?;
    file.write_all_at(text.as_bytes(), 0)?;
    // SAFETY: the stream takes over the descriptor.
    Ok(unsafe { libc::fdopen(file.into_raw_fd(), c"r".as_ptr()) })
}

thread_local! {
    /// The stream that stands for the folder of nodes, and how many of them it has given.
    static LISTING: Cell<Option<(*mut DIR, usize)>> = const { Cell::new(None) };
    // SAFETY: a `dirent` is plain numbers.
    static ENTRY: Cell<dirent> = const { Cell::new(unsafe { mem::zeroed() }) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn opendir(path: *const c_char) -> *mut DIR {
    let is_nodes = unsafe { topology_path(path) } == Some("nodes");
    // Any real folder gives a stream that `closedir` accepts.
    let path = if is_nodes { c"/".as_ptr() } else { path };
    let stream = next!(opendir(path: *const c_char) -> *mut DIR);
    if is_nodes {
        LISTING.set(Some((stream, 0)));
    }
    stream
}

#[unsafe(no_mangle)]
unsafe extern "C" fn readdir(stream: *mut DIR) -> *mut dirent {
    let Some((_, given)) = LISTING.get().filter(|(listing, _)| *listing == stream) else {
        return next!(readdir(stream: *mut DIR) -> *mut dirent);
    };
    let Some(&name) = topology::NODES.get(given) else {
        LISTING.set(None);
        return ptr::null_mut();
    };
    LISTING.set(Some((stream, given + 1)));
    let mut entry = ENTRY.get();
    (entry.d_type, entry.d_name[0]) = (libc::DT_DIR, name as c_char);
    ENTRY.set(entry);
    ENTRY.with(Cell::as_ptr)
}

#[unsafe(export_name = "drmOpenRender")]
extern "C" fn open_render_node(_minor: c_int) -> c_int {
    open_device()
}

/// The handle is a descriptor of its own, since callers close theirs.
#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_device_initialize(
    descriptor: c_int,
    major: *mut u32,
    minor: *mut u32,
    handle: *mut isize,
) -> c_int {
    unsafe {
        (*major, *minor) = (3, 0);
        *handle = libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 1) as isize;
        if *handle < 0 { -libc::EBADF } else { 0 }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_device_deinitialize(handle: isize) -> c_int {
    unsafe { libc::close(handle as c_int) }
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_get_fd(handle: isize) -> c_int {
    handle as c_int
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_get_marketing_name(_handle: isize) -> *const c_char {
    SETTINGS.model.product.as_ptr()
}

/// Fills the start of an `amdgpu_gpu_info`, which is all that the runtimes read.
#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_query_gpu_info(_handle: isize, info: *mut [u32; 19]) -> c_int {
    const FAMILY_GFX9: u32 = 141;
    const COUNTER_KILOHERTZ: u32 = 100_000;
    let mut words = [0; 19];
    (words[0], words[3], words[18]) = (SETTINGS.model.pci_device, FAMILY_GFX9, COUNTER_KILOHERTZ);
    unsafe { info.write(words) };
    0
}
