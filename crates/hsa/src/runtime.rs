//! The way in: the loaded runtime and its GPUs.

use std::{ffi::CStr, fmt, ptr};

use crate::agent::Agent;
use crate::{Device, Error, session::Session, sys::*};

/// The HSA runtime. Once started, it runs until the process exits.
#[derive(Clone)]
pub struct Runtime {
    session: &'static Session,
    version: Version,
}

/// The runtime's version, which is not ROCm's: ROCm 5.2 has 1.5, and 6.3 has 1.14.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The number before the dot.
    pub major: u16,
    /// The number after it.
    pub minor: u16,
}

impl Runtime {
    /// Loads `libhsa-runtime64` from the usual search path, else `ROCM_PATH`, else `/opt/rocm`, and
    /// starts it. From then on a GPU memory fault is an error, and does not abort the process.
    pub fn load() -> Result<Self, Error> {
        let session = Session::shared()?;
        // Some builds report 1.1 whatever their age, and have their version only in the build id.
        if let Some(version) = version_of_build(session) {
            return Ok(Self { session, version });
        }
        // SAFETY: both properties are `u16`.
        let part = |key| session.query(|value| unsafe { session.hsa_system_get_info(key, value) });
        let major = part(HSA_SYSTEM_INFO_VERSION_MAJOR)?;
        let minor = part(HSA_SYSTEM_INFO_VERSION_MINOR)?;
        Ok(Self { session, version: Version { major, minor } })
    }

    /// The runtime's own version.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The GPUs, in the runtime's order. `ROCR_VISIBLE_DEVICES` hides and reorders them.
    pub fn devices(&self) -> Result<Vec<Device>, Error> {
        let gpus = Agent::all(self.session, HSA_DEVICE_TYPE_GPU)?;
        let cpus = Agent::all(self.session, HSA_DEVICE_TYPE_CPU)?;
        gpus.into_iter().map(|gpu| Device::new(gpu, &cpus, self.version)).collect()
    }

    /// The GPU at `index` in [`devices`](Self::devices).
    pub fn device(&self, index: usize) -> Result<Device, Error> {
        let devices = self.devices()?;
        let count = devices.len();
        devices.into_iter().nth(index).ok_or(Error::NoDevice { index, count })
    }
}

/// The start of a build id such as `"1.14.0-local-build"`, whose quotes are part of it.
fn version_of_build(session: &Session) -> Option<Version> {
    let key = HSA_AMD_SYSTEM_INFO_BUILD_VERSION;
    // SAFETY: this property is a pointer.
    let id = session.query::<usize>(|value| unsafe { session.hsa_system_get_info(key, value) });
    let id = ptr::with_exposed_provenance(id.ok().filter(|&id| id != 0)?);
    // SAFETY: it points at a string literal of the library, which stays loaded.
    let id = unsafe { CStr::from_ptr(id) }.to_str().ok()?;
    let mut numbers = id.trim_start_matches('"').split('.').map(|number| number.parse().ok());
    Some(Version { major: numbers.next()??, minor: numbers.next()?? })
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Runtime").field("version", &self.version).finish_non_exhaustive()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
