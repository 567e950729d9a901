//! `kernarg run`. All that can be checked without a GPU is checked before the runtime is loaded.

use std::path::PathBuf;
use std::time::Duration;

use kernarg_core::input::{Coverage, Launchable, Match};
use kernarg_core::{Kernel, Selection, target};
use kernarg_hsa::Runtime;
use kernarg_render::plain;

use crate::failure::Failure;
use crate::host::{Host, HostArgs};
use crate::input::Input;
use crate::launch::buffers::{Start, Uploaded};
use crate::launch::dispatch::{self, Dispatch};
use crate::launch::replay::Replay;
use crate::launch::results::{self, Results};
use crate::launch::{self, Plan, Purpose, interrupt, region};
use crate::output;
use crate::selection::SelectionArgs;

/// Launch a kernel on a GPU, through the HSA runtime
///
/// It takes the code object that fits the GPU best, and sends the bytes that `show` draws. From a
/// trace that was made with --keep-buffers it repeats a launch, with any values that --arg changes.
#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLE}", launch::VALUES_HELP))]
pub struct Args {
    /// A linked code object, a bundle, library or program that holds one, or a trace; - for stdin
    input: PathBuf,

    /// The launch of a trace to repeat
    #[arg(long = "launch", id = "number", value_name = "N")]
    number: Option<usize>,

    /// Repeat it with this build of its kernel, which must have the same arguments
    #[arg(long, value_name = "FILE")]
    code: Option<PathBuf>,

    /// The GPU, as `kernarg devices` numbers them
    #[arg(long, value_name = "N", default_value_t = 0)]
    device: usize,

    /// Give up on the kernel after this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = launch::seconds, allow_negative_numbers = true)]
    timeout: Option<Duration>,

    #[command(flatten)]
    launch: launch::Options,

    #[command(flatten)]
    printf: launch::printf::PrintfOptions,

    #[command(flatten)]
    results: results::Options,

    #[command(flatten)]
    host: HostArgs,

    #[command(flatten)]
    selection: SelectionArgs,
}

const EXAMPLE: &str = "\
Example:
  kernarg run saxpy.co --grid 1000 --group 256 --arg f32:2.5 \\
    --arg in:x.bin --arg inout:y.bin:result.bin --arg u32:1000";

/// What would be launched on a GPU of one target.
struct Candidate {
    /// `None` for the code object that a trace keeps.
    found: Option<Match<Launchable>>,
    kernel: Kernel,
    plan: Plan,
}

type Candidates = Vec<(String, Result<Candidate, Failure>)>;

impl Args {
    pub fn run(self) -> Result<u8, Failure> {
        dispatch::keep_buffers_apart();
        let input = Input::open(&self.input)?;
        let replay = self.replay(&input)?;
        let replay = replay.as_ref();
        let rebuilt = self.code.as_deref().map(Input::open).transpose()?;
        let code = rebuilt.as_ref().unwrap_or(&input);
        let (mut candidates, coverage) = self.candidates(code, replay)?;
        // The launch may suit only some targets. Which of them counts is up to the GPU.
        let Some(sound) = candidates.iter().find_map(|(_, candidate)| candidate.as_ref().ok())
        else {
            return candidates.swap_remove(0).1.map(|_| 1);
        };
        let (starts, results) = self.prepare(sound, replay, &[&input, code])?;

        let interrupt = interrupt::catch();
        let device = Runtime::load()?.device(self.device)?;
        let best =
            candidates.iter().filter_map(|(own, _)| target::fitness(own, &device.target)).max();
        if let Some(damage) = coverage.damage_for(&device.target, best) {
            let object = damage.info.describe(damage.index);
            return Err(code.failure(format!("{object} may be the one for this GPU, and cannot be read. Build or copy it again, or pick another with --target GFX")));
        }
        let (target, candidate) = device.choose(candidates, |(target, _)| target)?;
        let Candidate { found, kernel, mut plan } = candidate?;
        plan.fit(&kernel, device.compute_units)?;
        let teams = plan.region.map(|_| format!(", as {}", region::sizes(&plan.launch.geometry)));
        let image = found.map(|found| code.image(&found)).transpose()?;
        let image =
            image.as_ref().or(replay.map(|it| &it.kept.code)).expect("code is found or kept");
        let module = dispatch::load(&device, code, image)?;
        replay.iter().try_for_each(|replay| replay.restore_variables(&module, image, &kernel))?;
        plan.warn_of_partial_groups(&kernel);
        launch::hostcall::warn_of_null(&kernel, &plan);

        let loaded = module.kernel(&kernel)?;
        let buffers = Uploaded::new(&device, &mut plan, starts)?;
        let dispatch = Dispatch {
            device: &device,
            timeout: self.timeout,
            printf: self.printf,
            interrupt: &interrupt,
            print: None,
        };
        let duration = dispatch
            .run(&loaded, &plan, |address| buffers.suspects(address, &kernel, &plan.launch))?;
        let is_as_expected = results.finish(&buffers, &interrupt)?;

        let name = plain::fit_middle(&kernel.name, 60);
        let place = format!("device {}, {}{}", self.device, device.name, teams.unwrap_or_default());
        output::note(&format!("ran {name} ({target}) on {place}, in {duration:.1?}"), &[]);
        Ok(u8::from(!is_as_expected))
    }

    fn replay(&self, input: &Input) -> Result<Option<Replay>, Failure> {
        let selection = Selection { target: None, object: None, ..self.selection.get() };
        match input.trace() {
            Some(trace) => Replay::open(input, trace, &selection, self.number).map(Some),
            None if self.number.is_none() && self.code.is_none() => Ok(None),
            None => Err(input.failure("--launch and --code are for a trace, and this is none")),
        }
    }

    fn candidates(
        &self,
        code: &Input,
        replay: Option<&Replay>,
    ) -> Result<(Candidates, Coverage), Failure> {
        let host = self.host.read()?;
        let check = |found, kernel| self.check(found, kernel, host.as_ref(), replay);
        let mut selection = self.selection.get();
        if let Some(Replay { side, .. }) = replay {
            if self.code.is_none() {
                let only =
                    (side.target.clone().unwrap_or_default(), check(None, side.kernel.clone()));
                return Ok((vec![only], Coverage::default()));
            }
            (selection.kernel, selection.is_exact) = (Some(side.kernel.name.clone()), true);
        }
        let (matches, coverage) = code.watch(|| code.one_per_target(&selection))?;
        code.tell(&coverage);
        kernarg_native::release_buffers();
        let candidate = |found: Result<Match<Launchable>, _>| {
            let found = found.map_err(|error| code.refusal(error))?;
            found.machine_code().map_err(|error| code.refusal(error))?;
            let kernel = Kernel::clone(&found.kernel);
            check(Some(found), kernel)
        };
        Ok((
            matches.into_iter().map(|(target, found)| (target, candidate(found))).collect(),
            coverage,
        ))
    }

    fn check(
        &self,
        found: Option<Match<Launchable>>,
        kernel: Kernel,
        host: Option<&Host>,
        replay: Option<&Replay>,
    ) -> Result<Candidate, Failure> {
        let mut plan = self.launch.plan(&kernel, host, replay, Purpose::Run)?;
        plan.has_results |= self.results.are_given();
        if let Some(name) = &plan.address {
            let cause = format!(
                "{name}: ptr: is for `pack` only, since no address is known before a run. Give a buffer or null"
            );
            return Err(plan.refusal(&kernel, cause));
        }
        Ok(Candidate { found, kernel, plan })
    }

    /// Reads every file, and checks every output.
    fn prepare(
        &self,
        Candidate { kernel, plan, .. }: &Candidate,
        replay: Option<&Replay>,
        inputs: &[&Input],
    ) -> Result<(Vec<Start>, Results), Failure> {
        let start = |buffer| {
            Start::of(buffer, replay)
                .map_err(|cause| plan.refusal(kernel, format!("{}: {cause}", buffer.name())))
        };
        let starts: Vec<_> = plan.buffers.iter().map(start).collect::<Result<_, _>>()?;
        let results = self.results.prepare(plan, &starts, inputs)?;
        Ok((starts, results))
    }
}
