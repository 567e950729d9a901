//! The started runtime, and what has gone wrong in this process.

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{io::ErrorKind, ops::Deref, ptr, time::Duration};

use crate::{Error, Status, Version, library, sys::*, teardown};

/// `HSA_AMD_GPU_HW_EXCEPTION_EVENT`, which is newer than the headers of the bindings.
const RESET_EVENT: hsa_amd_event_type_t = 1;

/// Why the GPU takes no more work. After a fault the driver stops the process's queues, and ROCr
/// reports no second one.
static FATAL: OnceLock<Error> = OnceLock::new();
/// How many dispatches have been left unfinished.
static ABANDONED: AtomicU64 = AtomicU64::new(0);
/// How many [`FaultWatch`]es there are.
static WATCHES: AtomicU64 = AtomicU64::new(0);
static STARTED: Mutex<Option<&Session>> = Mutex::new(None);

pub struct Session {
    api: &'static Api,
    pub version: Version,
    pub can_tear_down: bool,
    ticks_per_second: u64,
}

impl Session {
    pub fn shared() -> Result<&'static Self, Error> {
        let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
        match *started {
            Some(session) => session.check_running().map(|()| session),
            None => Ok(started.insert(Box::leak(Box::new(Self::start()?)))),
        }
    }

    fn start() -> Result<Self, Error> {
        let api = library::api()?;
        // SAFETY: any thread may call this at any time; the runtime counts its users.
        let code = unsafe { api.hsa_init() };
        if code != HSA_STATUS_SUCCESS {
            return Err(why_not_started(api.status(code)));
        }
        // SAFETY: the handler uses only statics, so it may be called for ever.
        api.check("watch for faults", unsafe {
            api.hsa_amd_register_system_event_handler(Some(on_event), ptr::null_mut())
        })?;
        // SAFETY: this property is a `u64`.
        let ticks_per_second = api.query(|value| unsafe {
            api.hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, value)
        })?;
        let version = version(api)?;
        Ok(Self { api, version, can_tear_down: teardown::is_safe(version), ticks_per_second })
    }

    /// # Safety
    /// No other thread is using the session.
    pub unsafe fn shut_down() -> Result<bool, Error> {
        let started = *STARTED.lock().unwrap_or_else(PoisonError::into_inner);
        let due = started.filter(|session| session.can_tear_down && ABANDONED.load(SeqCst) == 0);
        // Setting it keeps the handles that are left from calling the runtime, even as they drop.
        let Some(api) = due.filter(|_| FATAL.set(Error::ShutDown).is_ok()) else {
            return Ok(false);
        };
        // SAFETY: this matches the one `hsa_init`, and no kernel is running.
        api.check("shut down", unsafe { api.hsa_shut_down() }).map(|()| true)
    }

    /// Call this before a query, which still works after a fault.
    pub fn check_running(&self) -> Result<(), Error> {
        if matches!(FATAL.get(), Some(Error::ShutDown)) { Err(Error::ShutDown) } else { Ok(()) }
    }

    /// Call this before giving the GPU work, which after a fault would never finish.
    pub fn check_alive(&self) -> Result<(), Error> {
        FATAL.get().cloned().map_or(Ok(()), Err)
    }

    pub fn duration(&self, ticks: u64) -> Duration {
        Duration::from_secs(ticks).div_f64(self.ticks_per_second.max(1) as f64)
    }

    pub fn ticks(&self, duration: Duration) -> u64 {
        (duration.as_secs_f64() * self.ticks_per_second as f64) as u64
    }
}

impl Deref for Session {
    type Target = Api;

    fn deref(&self) -> &Api {
        self.api
    }
}

/// Knows whether a stray kernel could be using the resource that holds it.
pub struct Lease {
    pub session: &'static Session,
    abandoned_before: u64,
}

impl Lease {
    pub fn new(session: &'static Session) -> Self {
        Self { session, abandoned_before: ABANDONED.load(SeqCst) }
    }

    /// A kernel can follow any pointer, so all that existed when one was abandoned must stay.
    pub fn may_free(&self) -> bool {
        self.abandoned_before == ABANDONED.load(SeqCst) && FATAL.get().is_none()
    }
}

/// While one exists, a fault is taken for one of our own kernels'.
pub struct FaultWatch(());

impl FaultWatch {
    pub fn start() -> Self {
        WATCHES.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for FaultWatch {
    fn drop(&mut self) {
        WATCHES.fetch_sub(1, SeqCst);
    }
}

/// Notes that a kernel may still be running. ROCr reports success for stopping a queue even if the
/// driver could not take its waves off the GPU.
pub fn abandon_dispatch() {
    ABANDONED.fetch_add(1, SeqCst);
}

fn version(api: &Api) -> Result<Version, Error> {
    // Some builds report 1.1 whatever their age, and have their version only in the build id.
    if let Some(version) = version_of_build(api) {
        return Ok(version);
    }
    // SAFETY: both properties are `u16`.
    let part = |key| api.query(|value| unsafe { api.hsa_system_get_info(key, value) });
    let major = part(HSA_SYSTEM_INFO_VERSION_MAJOR)?;
    let minor = part(HSA_SYSTEM_INFO_VERSION_MINOR)?;
    Ok(Version { major, minor })
}

/// The start of a build id such as `"1.14.0-local-build"`, whose quotes are part of it.
fn version_of_build(api: &Api) -> Option<Version> {
    let key = HSA_AMD_SYSTEM_INFO_BUILD_VERSION;
    // SAFETY: this property is a pointer.
    let id = api.query::<usize>(|value| unsafe { api.hsa_system_get_info(key, value) });
    let id = ptr::with_exposed_provenance(id.ok().filter(|&id| id != 0)?);
    // SAFETY: it points at a string literal of the library, which stays loaded.
    let id = unsafe { CStr::from_ptr(id) }.to_str().ok()?;
    let mut numbers = id.trim_start_matches('"').split('.').map(|number| number.parse().ok());
    Some(Version { major: numbers.next()??, minor: numbers.next()?? })
}

/// ROCr aborts the process on a fault unless a handler answers with success.
unsafe extern "C" fn on_event(event: *const hsa_amd_event_t, _: *mut c_void) -> hsa_status_t {
    // SAFETY: the runtime passes an event that lives through this call.
    let error = match unsafe { (*event).event_type } {
        HSA_AMD_GPU_MEMORY_FAULT_EVENT => {
            // SAFETY: the event's type says that this is the union's member.
            let fault = unsafe { (*event).__bindgen_anon_1.memory_fault };
            let reason = fault_reason(fault.fault_reason_mask);
            Error::MemoryFault { address: fault.virtual_address, reason }
        }
        RESET_EVENT => Error::DeviceReset,
        _ => return HSA_STATUS_ERROR,
    };
    // Another library in the process, such as HIP, would wait for ever on a fault that we took.
    let may_be_ours = WATCHES.load(SeqCst) > 0 || ABANDONED.load(SeqCst) > 0;
    FATAL.get_or_init(|| error);
    if may_be_ours { HSA_STATUS_SUCCESS } else { HSA_STATUS_ERROR }
}

fn fault_reason(mask: u32) -> &'static str {
    const ECC: i32 = HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC;
    const REASONS: [(i32, &str); 6] = [
        (HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT, "nothing is mapped there"),
        (HSA_AMD_MEMORY_FAULT_READ_ONLY, "the page is read-only"),
        (HSA_AMD_MEMORY_FAULT_NX, "the page is not executable"),
        (HSA_AMD_MEMORY_FAULT_HOST_ONLY, "only the host may use the page"),
        (ECC, "an ECC error"),
        (HSA_AMD_MEMORY_FAULT_HANG, "the GPU hung"),
    ];
    let found = REASONS.iter().find(|(bits, _)| mask & bits.cast_unsigned() != 0);
    found.map_or("the driver gave no reason", |(_, reason)| reason)
}

/// ROCr answers "out of resources" whatever the cause, so try the driver as it did.
fn why_not_started(status: Status) -> Error {
    match teardown::open_driver().map_err(|error| error.kind()) {
        Err(ErrorKind::PermissionDenied) => Error::NoPermission,
        Err(_) => Error::NoDriver,
        Ok(_) => Error::NotStarted(status),
    }
}
