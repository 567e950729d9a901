//! Loads a code object, sends one launch to a device, and waits for it.

use std::io;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use kernarg_hsa::openmp::LaunchEnvironment;
use kernarg_hsa::{Device, Error, Kernel, Launch, Module, Options, Runtime, Stream};
use kernarg_render::plain;

use super::hostcall::{Printer, doubt_of_protocol};
use super::region::Region;
use super::{Plan, waiting};
use crate::failure::Failure;
use crate::input::Input;
use crate::output;

/// Left alone, ROCr packs small buffers into one block, and an overrun lands silently in the next.
/// Call this before any thread starts.
pub fn keep_buffers_apart() {
    const SWITCH: &str = "HSA_DISABLE_FRAGMENT_ALLOCATOR";
    if std::env::var_os(SWITCH).is_none() {
        #[expect(unsafe_code, reason = "ROCr has no other way to ask for this")]
        // SAFETY: this is the only thread so far.
        unsafe {
            std::env::set_var(SWITCH, "1")
        };
    }
}

/// Shuts the runtime down, if a command started it and that is safe. Call this as `main` ends.
pub fn shut_down() {
    #[expect(unsafe_code, reason = "only the caller knows that the runtime's users are done")]
    // SAFETY: a command joins its threads that use the runtime before it returns.
    let outcome = unsafe { Runtime::shut_down() };
    if let Err(error) = outcome {
        output::warning(&error.to_string());
    }
}

pub type Print<'a> = &'a (dyn Fn(Stream, &[u8]) -> io::Result<()> + Sync);

/// An image that is unfit is the fault of its input, not of the device.
pub fn load(device: &Device, input: &Input, image: &[u8]) -> Result<Module, Failure> {
    device.load(image).map_err(|error| match error {
        Error::NotLinked | Error::BadImage(_) => input.failure(error),
        _ => error.into(),
    })
}

pub struct Dispatch<'a> {
    pub device: &'a Device,
    pub timeout: Option<Duration>,
    pub printf: super::printf::PrintfOptions,
    pub interrupt: &'a AtomicBool,
    /// Takes the kernel's text, in place of the process's own streams.
    pub print: Option<Print<'a>>,
}

impl Dispatch<'_> {
    /// How long the kernel took. `suspects` gives the lines that explain a fault's address.
    pub fn run(
        &self,
        kernel: &Kernel,
        plan: &Plan,
        suspects: impl FnOnce(u64) -> Vec<String>,
    ) -> Result<Duration, Failure> {
        kernel.check_launchable()?;
        self.check_lds(plan.packed.group_segment_size)?;
        let printer = Printer::new(plan);
        let print = |stream, bytes: &[u8]| printer.print(stream, bytes);
        let mut launch = plan.launch.clone();
        let region = plan.region.map(|region| self.supply_dyn_ptr(region, &mut launch));
        let _launch_environment = region.transpose()?;
        let options = Options::default().timeout(self.timeout).cancel(self.interrupt);
        let options =
            options.printf_buffer(self.printf.printf_buffer).output(self.print.unwrap_or(&print));
        let mut queue = self.device.queue()?;
        #[expect(unsafe_code, reason = "running the user's kernel is what the user asked for")]
        // SAFETY: the buffers outlive the call. What the kernel does with them is the user's word.
        let run = || unsafe {
            let completed = queue.launch(kernel, &launch, options);
            completed.and_then(|done| queue.finish(kernel.module(), options).and(Ok(done)))
        };
        let outcome = waiting::tell_if_long(|| self.tell_of_wait(kernel, plan, &printer), run);
        if queue.has_printf_overflowed() {
            self.printf.warn_of_overflow();
        }
        let completed = outcome.map_err(|error| match error {
            Error::MemoryFault { address, .. } => {
                Failure::from(error).with_details(suspects(address))
            }
            Error::NoAtomics => {
                Failure::from(error).with_details(["--hostcall off turns it off".into()])
            }
            Error::NeedsPhases => {
                Failure::from(error).with_details(["--hostcall phases serves it".into()])
            }
            Error::TimedOut(_) => Failure::from(error)
                .with_details(["--timeout sets the limit".into()])
                .with_details(doubt_of_protocol(kernel, plan)),
            _ => error.into(),
        })?;
        Ok(completed.duration)
    }

    fn tell_of_wait(&self, kernel: &Kernel, plan: &Plan, printer: &Printer) {
        let name = plain::fit_middle(&kernel.metadata().name, 60);
        let way_out = match self.timeout {
            Some(limit) => format!("It has {limit:?} in all, and Ctrl-C stops it sooner"),
            None => "Ctrl-C stops it, and --timeout sets a limit".into(),
        };
        let message = format!("waiting for {name} to finish on {}. {way_out}", self.device.name);
        printer.interject(&message, doubt_of_protocol(kernel, plan).as_slice());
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
