//! `kernarg confirm`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use kernarg_core::confirm::Family;
use kernarg_core::link::{Link, Side};
use kernarg_hsa::{Device, Options, Prober, Runtime};
use kernarg_render::confirmation::{self, Outcome};
use kernarg_render::plain;

use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::read::{self, Located};
use crate::selection::Selection;

/// Prove layouts on a GPU, without running their kernels
///
/// A probe of Kernarg's own runs under each kernel's segment size, user SGPRs and preload, with a
/// pattern in every field, and reports what it received. The exit code is 1 if a check fails.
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
    #[arg(value_parser = super::run::seconds)]
    timeout: Duration,

    #[command(flatten)]
    base: Base,

    #[command(flatten)]
    selection: Selection,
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
    pub fn run(self) -> Result<ExitCode, Failure> {
        let input = Input::open(&self.input)?;
        let targets: BTreeSet<String> = read::targets_with_code(&input, &self.selection)?;
        let runtime = Runtime::load()?;
        let device = runtime.device(self.device)?;
        device.choose(&targets, |target| target)?;
        let objects = read::best_for_device(&input, &self.selection, &device.target)?;

        let prober = device.prober(Options::default().timeout(self.timeout))?;
        let notes = [caveat(prober.family())];
        output::note(&notes[0], &[]);
        let runtime = format!("HSA runtime {}", runtime.version());
        let mut session = Session { input: &input, base: &self.base, device, runtime, prober };
        let (mut outcomes, mut out) = (Vec::new(), anstream::stdout().lock());
        for kernels in objects {
            let start = outcomes.len();
            session.confirm(kernels, &mut outcomes)?;
            if let Format::Text = self.format {
                let mut new = outcomes[start..].iter();
                new.try_for_each(|one| writeln!(out, "{}", one.text())).map_err(Failure::Output)?;
            }
        }

        let failed = outcomes.iter().filter(|one| !one.confirmation.is_confirmed()).count();
        let Session { device, runtime, .. } = &session;
        let ending = match self.format {
            Format::Text => session.summary(failed, outcomes.len()),
            Format::Json => confirmation::json(&device.name, runtime, &notes, &outcomes),
        };
        out.write_all(ending.as_bytes()).and_then(|()| out.flush()).map_err(Failure::Output)?;
        Ok(ExitCode::from(u8::from(failed > 0)))
    }
}

impl Session<'_> {
    /// `kernels` are of one code object.
    fn confirm(&mut self, kernels: Vec<Located>, done: &mut Vec<Outcome>) -> Result<(), Failure> {
        let info = kernels[0].info.clone();
        let (image, descriptors) = kernels[0].with_object(self.input, |object| {
            let metadata: Vec<_> = kernels.iter().map(|one| one.kernel.clone()).collect();
            let image = object.image()?.map(Vec::from);
            Some(image.map(|image| (image, object.descriptors(&metadata))))
        })?;
        let module = self.device.load(&image);
        for (Located { kernel, .. }, descriptor) in kernels.into_iter().zip(descriptors) {
            let confirmation =
                self.prober.confirm(&kernel, descriptor.as_ref(), module.as_ref())?;
            let mut link = Link::new(Side::new(kernel, info.target.clone()));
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

fn caveat(family: Family) -> String {
    let history = if family.has_been_executed() {
        "has been tested on an emulator only"
    } else {
        "has never been executed, even on an emulator, so a failure may be its own"
    };
    format!("the probe for {} {history}", family.name())
}
