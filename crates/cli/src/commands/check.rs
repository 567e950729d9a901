//! `kernarg check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use kernarg_core::check::{Code, Severity};
use kernarg_core::input::{Checker, Error, ErrorKind, Outcome};
use kernarg_render::findings::{self, Report};

use super::ReportFormat as Format;
use super::check_page::Page;
use crate::failure::Failure;
use crate::host::{Drawings, Host, HostArgs};
use crate::input::{Input, Stop};
use crate::output::{self, PastClosedPipe};
use crate::selection::SelectionArgs;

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
  kernarg check kernel.hsaco --host @launcher.cpp -I include
  kernarg check kernel.hsaco --host @launcher.o --host-type KernelArgs
  kernarg check build/*.so --deny warnings --allow over-budget
  kernarg check libfoo.so --target gfx90a --notes")]
pub struct Args {
    #[arg(required = true, value_name = "INPUT", help = super::INPUT_HELP)]
    inputs: Vec<PathBuf>,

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
    selection: SelectionArgs,
    #[command(flatten)]
    host: HostArgs,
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
    pub fn run(self) -> Result<u8, Failure> {
        let host = self.host.read()?;
        let mut checker = Checker::default();
        checker.allowed = self.allow.clone();
        checker.host = host.as_ref().map(|host| &host.code);
        // A page is made of the report in Markdown.
        let mut markdown = Vec::new();
        let mut page = matches!(self.format, Format::Html).then(Page::default);
        let mut report = self.report(&mut markdown);
        let mut refusal = None;
        for path in &self.inputs {
            match self.check_input(path, host.as_ref(), &mut checker, &mut report, &mut page) {
                Err(failure @ Failure::Input { .. }) => {
                    report.add_refused(&kernarg_render::plain::fit(&path.to_string_lossy(), 200));
                    refusal = Some(failure.report());
                }
                outcome => outcome?,
            }
        }
        if let Some(host) = &host {
            report_unmet(host, &mut checker, &mut report).map_err(Failure::Output)?;
        }
        let counts = checker.counts;
        report.finish(&counts).map_err(Failure::Output)?;
        // A page that is sent on must not pass for a verdict on an input that was refused.
        if let Some(page) = page.filter(|_| refusal.is_none()) {
            let mut out = output::for_verdict();
            out.write_all(page.finish(&String::from_utf8_lossy(&markdown)).as_bytes())
                .and_then(|()| out.flush())
                .map_err(Failure::Output)?;
        }
        let denied = self.deny.map_or(0, |Deny::Warnings| counts.of(Severity::Warning));
        let fails = counts.of(Severity::Error) + denied > 0;
        Ok(refusal.unwrap_or(u8::from(fails)))
    }

    fn report<'a>(&self, for_page: &'a mut Vec<u8>) -> Report<impl Write + use<'a>> {
        let (format, out): (_, Box<dyn Write + 'a>) = match self.format {
            Format::Html => (findings::Format::Markdown, Box::new(for_page)),
            Format::Text => (findings::Format::Text, Box::new(anstream::stdout().lock())),
            Format::Json => (findings::Format::Json, Box::new(output::stdout())),
            Format::Markdown => (findings::Format::Markdown, Box::new(output::stdout())),
        };
        let mut report = Report::new(io::BufWriter::new(PastClosedPipe(out)), format);
        report.lists_notes = self.notes;
        report
    }

    fn check_input(
        &self,
        path: &Path,
        host: Option<&Host>,
        checker: &mut Checker,
        report: &mut Report<impl Write>,
        page: &mut Option<Page>,
    ) -> Result<(), Failure> {
        let input = Input::open(path)?;
        report.start_input(&input.name).map_err(Failure::Output)?;
        page.iter_mut().for_each(Page::start_input);
        let mut drawings = Drawings::default();
        let take = |outcome: Outcome| {
            page.iter_mut().for_each(|page| page.add(&outcome));
            let written = match outcome {
                Outcome::Finding(subject, finding) => report.add(&subject, finding),
                Outcome::Compared(subject, kernel, comparison) => {
                    drawings.add(
                        kernel,
                        subject.kernel.map_or("", |(_, demangled)| &demangled.name),
                        comparison,
                    );
                    report.add_comparison(&subject, kernel, comparison)
                }
            };
            written.map_err(Stop::Output)
        };
        let coverage = input.watch(|| {
            match (checker.check(&input, &self.selection.get(), take), host) {
                (
                    Err(Stop::Refused(Error { kind: ErrorKind::HostCode(error), .. })),
                    Some(host),
                ) => Ok(Err(host.declarations.failure(&error))),
                (checked, _) => checked.map(Ok),
            }
        })??;
        // Damage is among the findings already.
        input.note_passed_over(&coverage);
        let drawn = match self.format {
            Format::Text => drawings.text(),
            Format::Markdown => drawings.markdown(),
            Format::Json | Format::Html => None,
        };
        drawn.map_or(Ok(()), |drawn| report.append(&drawn)).map_err(Failure::Output)
    }
}

/// What the host code declares, and no input has.
fn report_unmet(
    host: &Host,
    checker: &mut Checker,
    report: &mut Report<impl Write>,
) -> io::Result<()> {
    let name = &host.declarations.name;
    report.start_input(name)?;
    let unmarked = checker.finish(|subject, finding| report.add(&subject, finding))?;
    if !unmarked.is_empty() {
        let names = kernarg_render::plain::listed(&unmarked, 8);
        output::note(
            &format!(
                "{name}: not checked, since no kernel has the name: {names}. Mark kernels with __global__ to make that an error"
            ),
            &[],
        );
    }
    Ok(())
}
