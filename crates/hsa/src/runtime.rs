//! The way in: the loaded runtime and its GPUs.

use std::fmt;

use crate::agent::Agent;
use crate::{Device, Error, session::Session, sys::*};

/// The HSA runtime. Once started, it runs until it is shut down or the process exits.
#[derive(Clone)]
pub struct Runtime {
    session: &'static Session,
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
    /// starts it. While a [`Queue`](crate::Queue) exists, a GPU memory fault is an error, and does
    /// not abort the process.
    pub fn load() -> Result<Self, Error> {
        Ok(Self { session: Session::shared()? })
    }

    /// Shuts the runtime down for good, and says whether it did. Every handle then gives
    /// [`Error::ShutDown`]. Drop modules first, or their destructors never run.
    ///
    /// It is left running where this could hang: after a launch that did not finish, before ROCm
    /// 6.4, and before version 1.14 of the driver's interface. The process's exit then ends it.
    ///
    /// # Safety
    /// No other thread is in a call of this crate.
    pub unsafe fn shut_down() -> Result<bool, Error> {
        // SAFETY: the caller's promise.
        unsafe { Session::shut_down() }
    }

    /// The runtime's own version.
    pub fn version(&self) -> Version {
        self.session.version
    }

    /// The GPUs, in the runtime's order. `ROCR_VISIBLE_DEVICES` hides and reorders them.
    pub fn devices(&self) -> Result<Vec<Device>, Error> {
        self.session.check_running()?;
        let gpus = Agent::all(self.session, HSA_DEVICE_TYPE_GPU)?;
        let cpus = Agent::all(self.session, HSA_DEVICE_TYPE_CPU)?;
        gpus.into_iter().map(|gpu| Device::new(gpu, &cpus, self.version())).collect()
    }

    /// The GPU at `index` in [`devices`](Self::devices).
    pub fn device(&self, index: usize) -> Result<Device, Error> {
        let devices = self.devices()?;
        let count = devices.len();
        devices.into_iter().nth(index).ok_or(Error::NoDevice { index, count })
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Runtime").field("version", &self.version()).finish_non_exhaustive()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
