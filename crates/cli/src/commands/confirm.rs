//! `kernarg confirm`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use kernarg_core::input::{Launchable, Match};
use kernarg_core::launch::confirm::{Family, Status, Topic};
use kernarg_core::link::{Link, Side};
use kernarg_hsa::{Device, Options, Prober, Runtime};
use kernarg_render::confirmation::{self, Outcome};
use kernarg_render::plain;

use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::selection::SelectionArgs;

/// Prove layouts on a GPU, without running their kernels
///
/// A probe of Kernarg's own runs under each kernel's segment size, user SGPRs and preload, with a
/// pattern in every field, and reports what it received. What the kernel's code loads is held
/// against the layout too. The exit code is 1 if a check fails, and 2 if code that may be for this
/// GPU cannot be read.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg confirm kernel.hsaco
  kernarg confirm libfoo.so -k scan --format json")]
pub struct Args {
    /// A code object, or a bundle, library or program that holds one; - for stdin
    input: PathBuf,

    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// The GPU, as `kernarg devices` numbers them
    #[arg(long, value_name = "N", default_value_t = 0)]
    device: usize,

    /// Give up on a probe after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", allow_negative_numbers = true)]
    #[arg(value_parser = crate::launch::seconds)]
    timeout: Duration,

    #[command(flatten)]
    base: Base,

    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Each check, and a link to the marked diagram
    #[default]
    Text,
    /// The same, for scripts
    Json,
}

/// One input on one GPU.
struct Session<'a> {
    input: &'a Input,
    base: &'a Base,
    device: Device,
    runtime: String,
    prober: Prober<'a>,
}

impl Args {
    pub fn run(self) -> Result<u8, Failure> {
        let input = Input::open(&self.input)?;
        let selection = self.selection.get();
        let (targets, coverage) = input.watch(|| input.targets_with_code(&selection))?;
        let runtime = Runtime::load()?;
        let device = runtime.device(self.device)?;
        if coverage.damage_for(&device.target, None).is_some() {
            input.tell(&coverage);
            return Err(input.failure("code that may be for this GPU cannot be read, so it cannot be confirmed. Build or copy it again, or pick a sound part with --object N"));
        }
        device.choose(&targets, |target| target)?;
        let (objects, coverage) =
            input.watch(|| input.for_best_target(&selection, &device.target))?;
        input.tell(&coverage);

        let prober = device.prober(Options::default().timeout(self.timeout))?;
        let notes = [caveat(prober.family())];
        output::note(&notes[0], &[]);
        let runtime = format!("HSA runtime {}", runtime.version());
        let mut session = Session { input: &input, base: &self.base, device, runtime, prober };
        let mut outcomes = Vec::new();
        let mut out = output::for_verdict();
        for kernels in objects {
            let start = outcomes.len();
            session.confirm(kernels, &mut outcomes)?;
            if let Format::Text = self.format {
                let mut new = outcomes[start..].iter();
                new.try_for_each(|one| writeln!(out, "{}", one.text()))
                    .and_then(|()| out.flush())
                    .map_err(Failure::Output)?;
            }
        }

        let failed = outcomes.iter().filter(|one| !one.confirmation.is_confirmed()).count();
        let Session { device, runtime, .. } = &session;
        let ending = match self.format {
            Format::Text => session.summary(failed, outcomes.len()) + &unknown_loads(&outcomes),
            Format::Json => confirmation::json(&device.name, runtime, &notes, &outcomes),
        };
        out.write_all(ending.as_bytes()).and_then(|()| out.flush()).map_err(Failure::Output)?;
        Ok(u8::from(failed > 0))
    }
}

impl Session<'_> {
    /// `kernels` are of one code object.
    fn confirm(
        &mut self,
        kernels: Vec<Match<Launchable>>,
        done: &mut Vec<Outcome>,
    ) -> Result<(), Failure> {
        let module = self.device.load(&self.input.image(&kernels[0])?);
        for Match { kernel, info, .. } in kernels {
            let confirmation =
                self.prober.confirm(&kernel, kernel.descriptor.as_ref(), module.as_ref())?;
            let mut link = Link::new(Side::new(kernel.into(), info.target));
            let report = confirmation.report(self.device.name.clone(), self.runtime.clone());
            link.first.report = Some(report);
            let url = self.base.url(&link);
            let url = url.inspect_err(|error| output::warning(&format!("no link: {error}")));
            done.push(Outcome { side: link.first, confirmation, link: url.ok() });
        }
        Ok(())
    }

    fn summary(&self, failed: usize, all: usize) -> String {
        let kernels = plain::count(all, "kernel");
        let verdict = match failed {
            0 => format!("Confirmed {kernels}"),
            _ => format!("Failed {failed} of {kernels}"),
        };
        format!("{verdict} on {}, under {}.\n", plain::safe(&self.device.name), self.runtime)
    }
}

/// A line for the summary, if "confirmed" says less of some kernels than of others.
fn unknown_loads(outcomes: &[Outcome]) -> String {
    let is_unknown =
        |one: &&Outcome| one.confirmation.status(Topic::Loads) == Some(Status::Skipped);
    match outcomes.iter().filter(is_unknown).count() {
        0 => String::new(),
        count => format!(
            "The loads of {} could not be checked in full.\n",
            plain::count(count, "kernel")
        ),
    }
}

fn caveat(family: Family) -> String {
    format!("the probe for {} has been tested on an emulator only", family.name())
}
