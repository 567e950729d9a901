//! `kernarg diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use kernarg_core::diff::{Changes, Class};
use kernarg_core::input::{Compared, PerSideArgs};
use kernarg_render::diff::{self, Report};
use kernarg_render::export::html;

use super::ReportFormat as Format;
use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::selection::{SelectionArgs, target_id, trimmed};

/// Say what changed between two builds, and who must act
///
/// A change is breaking if callers must change: an argument or a struct's member moved, was
/// resized, changed representation, came or went; a workgroup limit tightened; or a kernel or target
/// went. It is runtime if only a launcher that works by hand must act: implicit fields, preload, the
/// segment's size or alignment, the wave size or a symbol. A new kernel, target or name is harmless.
///
/// Build both sides with -g, or structs are compared by size alone.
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
    selection: SelectionArgs,

    #[command(flatten)]
    per_side: PerSideOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing unlike sides")]
struct PerSideOptions {
    /// Compare this target of OLD with one target of NEW, whatever their names
    #[arg(long, value_name = "GFX", value_parser = target_id)]
    old_target: Option<String>,

    /// Compare this target of NEW with one target of OLD
    #[arg(long, value_name = "GFX", value_parser = target_id)]
    new_target: Option<String>,

    /// Compare this one kernel of NEW with the one that -k picks in OLD
    #[arg(long, value_name = "NAME", value_parser = trimmed)]
    new_kernel: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<u8, Failure> {
        if self.old.as_os_str() == "-" && self.new.as_ref() == Some(&self.old) {
            let cause = "it can be only one of the two sides. Save the other to a file";
            return Err(Failure::of_input("standard input", cause));
        }
        let old = Input::open(&self.old)?;
        let new = self.new.as_deref().map(Input::open).transpose()?;
        let compared = self.read(&old, new.as_ref())?;
        let changes = compared.changes();
        self.print(&compared, &changes).map_err(Failure::Output)?;
        let least = if self.strict { Class::Runtime } else { Class::Breaking };
        Ok(u8::from(changes.class() >= Some(least)))
    }

    fn read(&self, old: &Input, new: Option<&Input>) -> Result<Compared, Failure> {
        let PerSideOptions { old_target, new_target, new_kernel } = &self.per_side;
        let per_side = PerSideArgs {
            old_target: old_target.clone(),
            new_target: new_target.clone(),
            new_kernel: new_kernel.clone(),
        };
        old.compare(new, &self.selection.get(), &per_side)
    }

    fn print(&self, compared: &Compared, changes: &Changes) -> io::Result<()> {
        let [old, new] = compared.items();
        let items = [&old[..], &new[..]];
        let report = &Report::new(changes, items);
        let mut out = output::for_verdict();
        if let Some(note) = diff::projection_note(items) {
            output::note(&note, &[]);
        }
        match self.format {
            Format::Text if report.entries.is_empty() => output::note(&report.summary(), &[]),
            Format::Text => diff::text(&mut out, report, items, self.all)?,
            Format::Json => diff::json(&mut out, report, items)?,
            Format::Html => out.write_all(
                html::of_changes(report, items, |entry| compared.link_to([entry.old, entry.new]))
                    .as_bytes(),
            )?,
            Format::Markdown => {
                let page = diff::report_markdown(report, items, |entry| {
                    self.url(compared, [entry.old, entry.new])
                });
                out.write_all(page.as_bytes())?;
            }
        }
        out.flush()
    }

    /// `None` for a kernel too large for a link; the comment is complete without it.
    fn url(&self, compared: &Compared, places: [Option<usize>; 2]) -> Option<String> {
        self.base.url(&compared.link_to(places)?).ok()
    }
}
