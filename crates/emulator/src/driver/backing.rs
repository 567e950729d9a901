//! The sparse file behind `/dev/kfd` and the render node. Runtimes `mmap` parts of it.

use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::ptr;

/// Debian's libhsakmt loses the lower half of this offset.
pub const DOORBELLS: u64 = 1 << 32;
/// Allocations follow. Offsets are never reused, so the file is vast.
pub const FIRST_ALLOCATION: u64 = 2 << 32;
const FILE_SIZE: u64 = 1 << 60;

pub struct Backing {
    file: File,
    identity: (u64, u64),
}

pub fn anonymous_file() -> io::Result<File> {
    // SAFETY: the name is a C string.
    match unsafe { libc::memfd_create(c"kernarg-emulator".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

impl Backing {
    pub fn new() -> io::Result<Self> {
        let file = anonymous_file()?;
        file.set_len(FILE_SIZE)?;
        let metadata = file.metadata()?;
        Ok(Self { file, identity: (metadata.dev(), metadata.ino()) })
    }

    pub fn open(&self) -> io::Result<OwnedFd> {
        Ok(self.file.try_clone()?.into())
    }

    pub fn is_behind(&self, descriptor: RawFd) -> bool {
        let mut status = MaybeUninit::uninit();
        // SAFETY: `fstat` fills `status` whenever it returns 0.
        unsafe {
            libc::fstat(descriptor, status.as_mut_ptr()) == 0
                && (status.assume_init().st_dev, status.assume_init().st_ino) == self.identity
        }
    }

    pub fn view(&self, offset: u64, size: u64) -> io::Result<View> {
        let (size, access) = (size as usize, libc::PROT_READ | libc::PROT_WRITE);
        let file = self.file.as_raw_fd();
        // SAFETY: the kernel picks the address, so no existing mapping changes.
        match unsafe {
            libc::mmap(ptr::null_mut(), size, access, libc::MAP_SHARED, file, offset as _)
        } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            address => Ok(View { address: address as u64, size }),
        }
    }
}

/// The device's own mapping of a part of the file, which the CPU may have no access to.
pub struct View {
    address: u64,
    size: usize,
}

impl View {
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Gives the pages back to the system. Unmapping alone would leave them in the file.
    pub fn discard(self) {
        // SAFETY: the range is this view's own.
        unsafe { libc::madvise(self.address as _, self.size, libc::MADV_REMOVE) };
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: the range is this view's own.
        unsafe { libc::munmap(self.address as _, self.size) };
    }
}
