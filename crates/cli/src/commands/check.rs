//! `kernarg check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use kernarg_core::check::{self, Code, Finding, Severity};
use kernarg_render::findings::{self, Place, Report};

use super::ReportFormat as Format;
use crate::declarations::Lang;
use crate::failure::Failure;
use crate::host::{Holding, Host};
use crate::input::Input;
use crate::output;
use crate::read::{self, Detail, Object};
use crate::selection::Selection;

/// Find what would make a launch misbehave
///
/// Each finding says what is wrong, at which bytes, what happens at launch, and what to change.
/// Repeats across targets and kernels are grouped, and notes are only counted.
///
/// The exit code is 1 for an error, 2 if an input cannot be read at all, and else 0.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg check kernel.hsaco
  kernarg check kernel.hsaco --host 'void scale(float *out, int n)'
  kernarg check kernel.hsaco --host @launcher.h
  kernarg check build/*.so --deny warnings --allow over-budget
  kernarg check libfoo.so --target gfx90a --notes")]
pub struct Args {
    #[arg(required = true, value_name = "INPUT", help = super::INPUT_HELP)]
    inputs: Vec<PathBuf>,

    /// Host code to hold against the kernel: its signature, or a struct that is the whole segment,
    /// in C, HIP or Rust. @FILE reads it from a file
    #[arg(long, value_name = "SIGNATURE|STRUCT|@FILE")]
    host: Option<String>,

    /// Whose vector types the host code means
    #[arg(long, value_enum, default_value_t, ignore_case = true, requires = "host")]
    lang: Lang,

    /// Exit with 1 on a warning too
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true)]
    deny: Option<Deny>,

    /// Leave out findings with this code. Repeat it, or separate codes with commas
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code_parser())]
    allow: Vec<Code>,

    /// List each note, not just how many there are
    #[arg(long)]
    notes: bool,

    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Deny {
    #[value(alias = "warning")]
    Warnings,
}

fn code_parser() -> impl TypedValueParser<Value = Code> {
    let values = Code::all().map(|code| PossibleValue::new(code.name()).help(code.about()));
    PossibleValuesParser::new(values).try_map(|name| Code::parse(&name).ok_or("no such code"))
}

impl Args {
    pub fn run(self) -> Result<ExitCode, Failure> {
        let host = self.host.as_deref().map(|host| Host::read(host, self.lang)).transpose()?;
        let mut report = self.report();
        let mut refusal = None;
        for path in &self.inputs {
            match self.check_input(path, host.as_ref(), &mut report) {
                Err(failure @ Failure::Input { .. }) => refusal = Some(failure.report()),
                outcome => outcome?,
            }
        }
        let counts = report.finish().map_err(Failure::Output)?;
        let denied = self.deny.map_or(0, |Deny::Warnings| counts.of(Severity::Warning));
        let fails = counts.of(Severity::Error) + denied > 0;
        Ok(refusal.unwrap_or(ExitCode::from(u8::from(fails))))
    }

    fn report(&self) -> Report<impl Write> {
        let (format, out): (_, Box<dyn Write>) = match self.format {
            Format::Text => (findings::Format::Text, Box::new(anstream::stdout().lock())),
            Format::Json => (findings::Format::Json, Box::new(output::stdout())),
            Format::Markdown => (findings::Format::Markdown, Box::new(output::stdout())),
        };
        let mut report = Report::new(io::BufWriter::new(PastClosedPipe(out)), format);
        report.lists_notes = self.notes;
        report.allowed = self.allow.clone();
        report
    }

    fn check_input(
        &self,
        path: &Path,
        host: Option<&Host>,
        report: &mut Report<impl Write>,
    ) -> Result<(), Failure> {
        let input = Input { warns_of_problems: false, ..Input::open(path)? };
        report.start_input(&input.name).map_err(Failure::Output)?;
        let mut holding = host.map(|host| host.holding(&input, &self.selection)).transpose()?;
        let selection = holding.as_ref().map_or(&self.selection, |it| &it.selection).clone();
        read::each_object(&input, &selection, Detail::Examined, |object| {
            Self::check_object(&object, holding.as_mut(), report)
        })?;
        let drawn = match (holding, self.format) {
            (Some(holding), Format::Text) => holding.text(),
            (Some(holding), Format::Markdown) => holding.markdown(),
            _ => return Ok(()),
        };
        report.append(&drawn).map_err(Failure::Output)
    }

    fn check_object(
        object: &Object,
        mut holding: Option<&mut Holding>,
        report: &mut Report<impl Write>,
    ) -> io::Result<()> {
        let place = Place {
            object: object.index,
            member: object.info.member.as_deref(),
            target: object.info.target.as_deref(),
            kernel: None,
        };
        let own = match &object.problem {
            Some(problem) => Finding::of_problem(problem),
            None => (!object.has_kernels).then(Finding::no_kernels),
        };
        report.add(&place, own)?;
        object.entries.iter().try_for_each(|entry| {
            let place = Place { kernel: Some((&entry.kernel.name, &entry.demangled)), ..place };
            let of_host = match &mut holding {
                Some(holding) if !holding.wants(entry) => return Ok(()),
                Some(holding) => holding.findings(entry)?,
                None => Vec::new(),
            };
            report.add(&place, of_host.into_iter().chain(check::findings(&entry.kernel)))
        })
    }
}

/// Drops what nobody reads any more: a gate must fail even when `head` has had enough.
struct PastClosedPipe<W>(W);

fn unless_closed<T>(outcome: io::Result<T>, instead: T) -> io::Result<T> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(instead),
        outcome => outcome,
    }
}

impl<W: Write> Write for PastClosedPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}
