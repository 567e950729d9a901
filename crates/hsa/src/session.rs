//! The started runtime, and what has gone wrong in this process.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{ffi::c_void, fs::File, io::ErrorKind, ops::Deref, ptr, time::Duration};

use crate::{Error, Status, library, sys::*};

/// `HSA_AMD_GPU_HW_EXCEPTION_EVENT`, which is newer than the headers of the bindings.
const RESET_EVENT: hsa_amd_event_type_t = 1;

/// After a fault the driver stops the process's queues, and ROCr reports no second one.
static FATAL: OnceLock<Error> = OnceLock::new();
/// How many dispatches have been left unfinished.
static ABANDONED: AtomicU64 = AtomicU64::new(0);

pub struct Session {
    api: &'static Api,
    ticks_per_second: u64,
}

impl Session {
    /// It is never shut down: that destroys the runtime's own queues, which can hang (see `Ring`).
    pub fn shared() -> Result<&'static Self, Error> {
        static STARTED: Mutex<Option<&Session>> = Mutex::new(None);
        let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
        match *started {
            Some(session) => Ok(session),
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
        let mut session = Self { api, ticks_per_second: 0 };
        // SAFETY: the handler uses only statics, so it may be called for ever.
        api.check("watch for faults", unsafe {
            api.hsa_amd_register_system_event_handler(Some(on_event), ptr::null_mut())
        })?;
        // SAFETY: this property is a `u64`.
        session.ticks_per_second = api.query(|value| unsafe {
            api.hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, value)
        })?;
        Ok(session)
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

/// Notes that a kernel may still be running. ROCr reports success for stopping a queue even if the
/// driver could not take its waves off the GPU.
pub fn abandon_dispatch() {
    ABANDONED.fetch_add(1, SeqCst);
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
    FATAL.get_or_init(|| error);
    HSA_STATUS_SUCCESS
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
    match File::options().read(true).write(true).open("/dev/kfd").map_err(|error| error.kind()) {
        Err(ErrorKind::PermissionDenied) => Error::NoPermission,
        Err(_) => Error::NoDriver,
        Ok(_) => Error::NotStarted(status),
    }
}
