//! `kernarg run`. All that can be checked without a GPU is checked before the runtime is loaded.

use std::path::PathBuf;
use std::time::Duration;

use kernarg_hsa::{Device, Runtime};
use kernarg_render::plain;

use crate::failure::Failure;
use crate::input::Input;
use crate::launch::buffers::Buffers;
use crate::launch::dispatch::{self, Dispatch, Interrupt};
use crate::launch::{self, Argument, Plan, region};
use crate::output;
use crate::read::{self, Located};
use crate::selection::Selection;

/// Launch a kernel on a GPU, through the HSA runtime
///
/// It takes the code object that fits the GPU best, and sends the bytes that `show` draws.
#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLE}", launch::VALUES_HELP))]
pub struct Args {
    /// A linked code object, or a bundle, library or program that holds one; - for stdin
    input: PathBuf,

    /// The GPU, as `kernarg devices` numbers them
    #[arg(long, value_name = "N", default_value_t = 0)]
    device: usize,

    /// Give up on the kernel after this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,

    #[command(flatten)]
    launch: launch::Options,

    #[command(flatten)]
    printf: launch::printf::PrintfOptions,

    #[command(flatten)]
    selection: Selection,
}

const EXAMPLE: &str = "\
Example:
  kernarg run saxpy.co --grid 1000 --group 256 --arg f32:2.5 \\
    --arg in:x.bin --arg inout:y.bin:result.bin --arg u32:1000";

/// What would be launched on a GPU of one target.
struct Candidate {
    located: Located,
    plan: Plan,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let input = Input::open(&self.input)?;
        let matches = read::one_per_target(&input, &self.selection)?.into_iter();
        let mut candidates: Vec<_> = matches
            .map(|(target, located)| (target, located.and_then(|only| self.check(&input, only))))
            .collect();
        // The launch may suit only some targets. Which of them counts is up to the GPU.
        let sound = candidates.iter().find_map(|(_, candidate)| candidate.as_ref().ok());
        let Some(Candidate { located, plan }) = sound else {
            return candidates.swap_remove(0).1.map(drop);
        };
        let buffers = Buffers::prepare(&located.kernel, plan)?;

        dispatch::keep_buffers_apart();
        let interrupt = Interrupt::catch();
        let device = Runtime::load()?.device(self.device)?;
        let (target, candidate) = device.choose(candidates, |(target, _)| target)?;
        let Candidate { located, mut plan } = candidate?;
        plan.fit(&located.kernel, device.compute_units)?;
        let teams = plan.region.map(|_| format!(", as {}", region::sizes(&plan.launch.geometry)));
        let module = load(&device, &input, &located)?;
        plan.warn_of_partial_groups(&located.kernel);
        launch::hostcall::warn_of_null(&located.kernel, &plan);
        let dispatch = Dispatch {
            device: &device,
            timeout: self.timeout,
            printf: self.printf,
            interrupt: &interrupt,
        };
        let duration = dispatch.run(&module.kernel(&located.kernel)?, plan, buffers)?;

        let name = plain::fit_middle(&located.kernel.name, 60);
        let place = format!("device {}, {}{}", self.device, device.name, teams.unwrap_or_default());
        output::note(&format!("ran {name} ({target}) on {place}, in {duration:.1?}"), &[]);
        Ok(())
    }

    fn check(&self, input: &Input, located: Located) -> Result<Candidate, Failure> {
        located.check_has_code(input)?;
        let kernel = &located.kernel;
        let plan = self.launch.plan(kernel)?;
        let is_address = |argument: &Argument| matches!(argument, Argument::Address(_));
        if let Some(index) = plan.arguments.iter().position(is_address) {
            let cause = format!(
                "argument {index}: ptr: is for `pack` only, since no address is known before a \
                 run. Give a buffer or null"
            );
            return Err(launch::refusal(kernel, cause));
        }
        Ok(Candidate { located, plan })
    }
}

fn load(device: &Device, input: &Input, located: &Located) -> Result<kernarg_hsa::Module, Failure> {
    use kernarg_hsa::Error::{BadImage, NotLinked};
    let image = located.image(input)?;
    device.load(&image).map_err(|error| match error {
        NotLinked | BadImage(_) => input.failure(error),
        _ => error.into(),
    })
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.trim().parse().ok().and_then(|s| Duration::try_from_secs_f64(s).ok());
    duration.filter(|limit| !limit.is_zero()).ok_or("write seconds above 0, such as 10 or 0.5")
}
