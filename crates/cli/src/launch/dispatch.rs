//! One launch on a device, from uploading its buffers to saving them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kernarg_hsa::openmp::LaunchEnvironment;
use kernarg_hsa::{Device, Error, Kernel, Launch, Options, Value};
use signal_hook::{consts::SIGINT, flag};

use super::Plan;
use super::buffers::Buffers;
use super::hostcall::Printer;
use super::region::Region;
use crate::failure::Failure;

/// Whether Ctrl-C has been pressed.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// A second Ctrl-C ends the process at once, in case the runtime hangs too.
    pub fn catch() -> Self {
        let pressed = Arc::default();
        // Should this fail, Ctrl-C still ends the process, only without a message.
        let _ = flag::register_conditional_default(SIGINT, Arc::clone(&pressed))
            .and_then(|_| flag::register(SIGINT, Arc::clone(&pressed)));
        Self(pressed)
    }
}

/// Left alone, ROCr packs small buffers into one block, and an overrun lands silently in the next.
/// Call this before the runtime is loaded.
pub fn keep_buffers_apart() {
    const SWITCH: &str = "HSA_DISABLE_FRAGMENT_ALLOCATOR";
    if std::env::var_os(SWITCH).is_none() {
        #[expect(unsafe_code, reason = "ROCr has no other way to ask for this")]
        // SAFETY: the threads that read the input have ended, and the runtime has started none.
        unsafe {
            std::env::set_var(SWITCH, "1")
        };
    }
}

pub struct Dispatch<'a> {
    pub device: &'a Device,
    pub timeout: Option<Duration>,
    pub printf: super::printf::PrintfOptions,
    pub interrupt: &'a Interrupt,
}

impl Dispatch<'_> {
    /// How long the kernel took.
    pub fn run(&self, kernel: &Kernel, plan: Plan, buffers: Buffers) -> Result<Duration, Failure> {
        self.check_lds(plan.packed.group_segment_size)?;
        let printer = Printer::new(&plan);
        let print = |stream, bytes: &[u8]| printer.print(stream, bytes);
        let (mut launch, buffers) = (plan.launch, buffers.upload(self.device)?);
        for (index, address) in buffers.addresses() {
            launch.values[index] = Value::Pointer(address);
        }
        let region = plan.region.map(|region| self.supply_dyn_ptr(region, &mut launch));
        let _launch_environment = region.transpose()?;
        let options = Options::default().timeout(self.timeout).cancel(&self.interrupt.0);
        let options = options.printf_buffer(self.printf.printf_buffer).output(&print);
        let mut queue = self.device.queue()?;
        #[expect(unsafe_code, reason = "running the user's kernel is what the user asked for")]
        // SAFETY: the buffers outlive the call. What the kernel does with them is the user's word.
        let outcome = unsafe {
            let completed = queue.launch(kernel, &launch, options);
            completed.and_then(|done| queue.finish(kernel.module(), options).and(Ok(done)))
        };
        if queue.has_printf_overflowed() {
            self.printf.warn_of_overflow();
        }
        let completed = outcome.map_err(|error| match error {
            Error::MemoryFault { address, .. } => {
                Failure::from(error).with_details(buffers.suspects(address, kernel, &launch))
            }
            Error::NoAtomics => {
                Failure::from(error).with_details(["--hostcall off turns it off".into()])
            }
            Error::TimedOut(_) => {
                Failure::from(error).with_details(["--timeout sets the limit".into()])
            }
            _ => error.into(),
        })?;
        let results = buffers.download()?;
        if self.interrupt.0.load(Ordering::Relaxed) {
            return Err(Failure::Interrupted);
        }
        super::outputs::write_all(&results)?;
        Ok(completed.duration)
    }

    fn supply_dyn_ptr(
        &self,
        region: Region,
        launch: &mut Launch,
    ) -> Result<LaunchEnvironment, Error> {
        let environment = self.device.launch_environment(&region.environment)?;
        if let Some(index) = region.dyn_ptr {
            launch.values[index] = environment.value();
        }
        Ok(environment)
    }

    fn check_lds(&self, needed: u32) -> Result<(), Failure> {
        let most = self.device.lds_size;
        if needed as usize <= most {
            return Ok(());
        }
        let message = format!(
            "a workgroup needs {needed} bytes of LDS, and this GPU has {most}. \
             Ask for less with --dynamic-lds or lds:"
        );
        Err(Failure::Device { message, details: Vec::new() })
    }
}
