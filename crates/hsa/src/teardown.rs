//! Whether queues can be destroyed, and with them the runtime, which has queues of its own.
//!
//! Destroying a queue hands a message to ROCr's event thread and waits for the answer. Either
//! thread can miss its wake-up, and then sleeps for ever.

use std::fs::File;

use crate::Version;

/// That of ROCm 6.4. In earlier ones the event thread is not always woken.
const SOUND_RUNTIME: Version = Version { major: 1, minor: 15 };
/// All queues share one driver event. Until the driver counted its settings ("event age"), one
/// thread could use up the wake-up of another.
const SOUND_DRIVER: [u32; 2] = [1, 14];

pub fn is_safe(runtime: Version) -> bool {
    runtime >= SOUND_RUNTIME && driver_version().is_some_and(|driver| driver >= SOUND_DRIVER)
}

/// Asks the driver itself, since no call of the runtime reports this.
#[cfg(target_os = "linux")]
fn driver_version() -> Option<[u32; 2]> {
    use std::ffi::{c_int, c_ulong};
    use std::os::fd::AsRawFd;

    unsafe extern "C" {
        fn ioctl(descriptor: c_int, request: c_ulong, ...) -> c_int;
    }
    const AMDKFD_IOC_GET_VERSION: c_ulong = 0x8008_4b01;
    let driver = open_driver().ok()?;
    let mut version = [0u32; 2];
    // SAFETY: this request writes two `u32`.
    let code = unsafe { ioctl(driver.as_raw_fd(), AMDKFD_IOC_GET_VERSION, version.as_mut_ptr()) };
    (code == 0).then_some(version)
}

#[cfg(not(target_os = "linux"))]
fn driver_version() -> Option<[u32; 2]> {
    None
}

pub fn open_driver() -> std::io::Result<File> {
    File::options().read(true).write(true).open("/dev/kfd")
}
