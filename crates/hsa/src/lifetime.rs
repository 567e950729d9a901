//! What runs once for a code object: set-up and constructors before its first launch, and
//! destructors after its last.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kernarg_core::{KernelKind, launch};

use crate::memory::Allocation;
use crate::{Device, Error, Geometry, Kernel, Launch, Module, Options, Queue, openmp};

/// LLVM 19's name for the client, and the later one.
const RPC_CLIENTS: [&str; 2] = ["__llvm_libc_rpc_client", "__llvm_rpc_client"];
/// A drop cannot be cancelled, so it must not wait for ever.
const DROP_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Lifetime {
    device: Device,
    /// This handle and those in `kernels` have no lifetime, which would be a cycle.
    module: Module,
    /// The constructor and destructor kernels.
    kernels: Vec<Kernel>,
    state: Mutex<State>,
}

struct State {
    stage: Stage,
    /// How constructors and destructors are launched.
    launch: Launch,
    openmp_pool: Option<Allocation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Loaded,
    Constructed,
    /// The destructors ran, or a constructor failed.
    Ended,
}

impl Lifetime {
    pub fn new(device: &Device, module: Module, kernels: Vec<Kernel>) -> Result<Self, Error> {
        let launch = Launch::new(Geometry::new(&[1], &[1])?, Vec::new());
        let state = Mutex::new(State { stage: Stage::Loaded, launch, openmp_pool: None });
        Ok(Self { device: device.clone(), module, kernels, state })
    }

    /// Makes the module ready for `kernel`. Launches on other queues wait here meanwhile.
    ///
    /// # Safety
    /// The constructors touch only memory that is meant for them.
    pub unsafe fn begin(
        &self,
        queue: &mut Queue,
        kernel: &Kernel,
        launch: &Launch,
        options: Options,
    ) -> Result<(), Error> {
        let (mut state, kind) = (self.state(), kernel.metadata().kind);
        if state.stage == Stage::Ended {
            return Err(Error::ModuleEnded);
        }
        // A launch that is refused dispatches nothing, not even a constructor, and ends nothing.
        if state.stage == Stage::Loaded || kind == KernelKind::Fini {
            launch::pack(kernel.metadata(), launch, &launch::Services::default())?;
        }
        if state.stage == Stage::Loaded {
            self.check_needs_no_rpc()?;
            state.openmp_pool = openmp::globals::write(&self.device, &self.module)?;
            state.launch.hostcall = launch.hostcall;
            state.stage = Stage::Ended;
            // A constructor that is launched by name must not run twice.
            if kind != KernelKind::Init {
                // SAFETY: the caller vouches for them.
                unsafe { self.run(KernelKind::Init, queue, &state.launch, options) }?;
            }
        }
        state.stage = if kind == KernelKind::Fini { Stage::Ended } else { Stage::Constructed };
        Ok(())
    }

    /// # Safety
    /// The destructors touch only memory that is meant for them.
    unsafe fn end(&self, queue: &mut Queue, options: Options) -> Result<(), Error> {
        let mut state = self.state();
        if state.stage != Stage::Constructed {
            return Ok(());
        }
        // Refused here, they can still run on another queue.
        for kernel in self.of_kind(KernelKind::Fini) {
            queue.check_ready(kernel)?;
            options.check_cancelled()?;
        }
        state.stage = Stage::Ended;
        // SAFETY: the caller vouches for them.
        unsafe { self.run(KernelKind::Fini, queue, &state.launch, options) }
    }

    /// # Safety
    /// The kernels of this kind touch only memory that is meant for them.
    unsafe fn run(
        &self,
        kind: KernelKind,
        queue: &mut Queue,
        launch: &Launch,
        options: Options,
    ) -> Result<(), Error> {
        let role = if kind == KernelKind::Init { "constructors" } else { "destructors" };
        for kernel in self.of_kind(kind) {
            // SAFETY: the caller vouches for it.
            unsafe { queue.launch(kernel, launch, options) }.map_err(|cause| match cause {
                Error::Cancelled => cause,
                _ => Error::Lifetime { role, cause: Box::new(cause) },
            })?;
        }
        Ok(())
    }

    fn of_kind(&self, kind: KernelKind) -> impl Iterator<Item = &Kernel> {
        self.kernels.iter().filter(move |kernel| kernel.metadata().kind == kind)
    }

    fn check_needs_no_rpc(&self) -> Result<(), Error> {
        for name in RPC_CLIENTS {
            if self.module.optional_global(name)?.is_some() {
                return Err(Error::NeedsRpc(name));
            }
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Queue {
    /// Runs the module's destructors now, if it has had a launch, and takes no more launches of
    /// its kernels. Dropping the module and its kernels runs them too, but prints to the standard
    /// streams, waits ten seconds at most and reports nothing.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch). None of the module's kernels may be running.
    pub unsafe fn finish(&mut self, module: &Module, options: Options) -> Result<(), Error> {
        // SAFETY: the caller vouches for the destructors.
        module.lifetime().map_or(Ok(()), |lifetime| unsafe { lifetime.end(self, options) })
    }
}

impl Drop for Lifetime {
    fn drop(&mut self) {
        let is_due = self.state().stage == Stage::Constructed
            && self.of_kind(KernelKind::Fini).next().is_some()
            && !self.module.may_be_running();
        if is_due && let Ok(mut queue) = self.device.queue() {
            // SAFETY: whoever launched a kernel of this module vouched for its destructors.
            let _ = unsafe { self.end(&mut queue, Options::default().timeout(DROP_TIMEOUT)) };
        }
    }
}
