//! `kernarg diff`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use kernarg_core::diff::Class;
use kernarg_core::link::Link;
use kernarg_render::diff::{self, Entry, Report};

use super::ReportFormat as Format;
use crate::base::Base;
use crate::compared::{Compared, Unlike};
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::selection::Selection;

/// Say what changed between two builds, and who must act
///
/// A change is breaking if callers must change: an explicit argument moved, was resized, changed
/// kind, came or went, or a kernel or target went. It is runtime if only implicit fields, preload,
/// or the segment's size or alignment differ. A new kernel, target or name is harmless.
///
/// The exit code is 1 for a breaking change, 2 for unreadable or damaged input, and else 0.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg diff old/libfoo.so new/libfoo.so
  kernarg diff abi.json build/libfoo.so --strict --format markdown
  kernarg diff libfoo.so --old-target gfx90a --new-target gfx942")]
pub struct Args {
    /// A binary, assembly, a saved `show --format json` or a link; - for standard input
    old: PathBuf,

    /// The same. Leave it out if OLD is a link to a comparison or a diff of metadata, or to
    /// compare two targets of OLD
    new: Option<PathBuf>,

    /// Exit with 1 on a runtime change too
    #[arg(long)]
    strict: bool,

    /// In text, list every changed kernel, not the first few of each kind of change
    #[arg(long)]
    all: bool,

    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    base: Base,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    unlike: Unlike,
}

impl Args {
    pub fn run(self) -> Result<ExitCode, Failure> {
        if self.old.as_os_str() == "-" && self.new.as_ref() == Some(&self.old) {
            let cause = "it can be only one of the two sides. Save the other to a file";
            return Err(Failure::of_input("standard input", cause));
        }
        let old = Input::open(&self.old)?;
        let new = self.new.as_deref().map(Input::open).transpose()?;
        let compared = Compared::read(&old, new.as_ref(), &self.selection, &self.unlike)?;
        let report = compared.report();
        match self.print(&compared, &report) {
            // A gate must fail even when `head` has stopped reading.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Output(error)),
            _ => {
                let least = if self.strict { Class::Runtime } else { Class::Breaking };
                Ok(ExitCode::from(u8::from(report.class() >= Some(least))))
            }
        }
    }

    fn print(&self, compared: &Compared, report: &Report) -> io::Result<()> {
        let [old, new] = compared.items();
        let items = [&old[..], &new[..]];
        let mut out = output::stdout();
        if let Some(note) = diff::projection_note(items) {
            output::note(&note, &[]);
        }
        match self.format {
            Format::Text if report.entries.is_empty() => output::note(&report.summary(), &[]),
            Format::Text => {
                let mut out = io::BufWriter::new(anstream::stdout().lock());
                diff::text(&mut out, report, items, self.all)?;
                out.flush()?;
            }
            Format::Json => diff::json(&mut out, report, items)?,
            Format::Markdown => {
                let page = diff::report_markdown(report, items, |entry| self.url(compared, entry));
                out.write_all(page.as_bytes())?;
            }
        }
        out.flush()
    }

    /// `None` for a kernel too large for a link; the comment is complete without it.
    fn url(&self, compared: &Compared, entry: &Entry) -> Option<String> {
        self.base.url(&Link::of_sides(compared.sides_of(entry))?).ok()
    }
}
