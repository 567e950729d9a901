//! `kernarg show`.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::PathBuf;

use kernarg_core::check::{self, Finding};
use kernarg_render::export::source::Language;
use kernarg_render::holders::Holders;
use kernarg_render::{findings, json, plain, text, values};

use super::{export, list};
use crate::base::Base;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::read::{self, Detail, Entry, MOST_DRAWN, Object, Picked};
use crate::selection::Selection;

/// Draw every byte of each kernel's kernarg segment
///
/// Kernels with the same name and layout are drawn once. Past 20 diagrams, they are listed instead.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kernarg show kernel.hsaco
  kernarg show libfoo.so -k scan --target gfx90a
  kernarg show libfoo.so --format json > layouts.json
  kernarg show kernel.hsaco --format c > kernarg.h
  llvm-readelf --notes kernel.hsaco | kernarg show -")]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// Add the bytes that the code loads to --format json, which takes reading the code
    #[arg(long)]
    loads: bool,

    #[command(flatten)]
    projection: read::Projection,

    #[command(flatten)]
    base: Base,

    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A byte diagram and a table of fields
    #[default]
    Text,
    /// Every argument and gap, for scripts
    Json,
    /// A summary, a table and a link, for a review comment
    Markdown,
    /// The diagram of one kernel, as a file that stands alone
    Svg,
    /// A struct for C and C++, with its offsets asserted
    C,
    /// A #[repr(C)] struct, with its offsets asserted
    Rust,
    /// A ctypes structure, with its offsets asserted
    Python,
    /// The raw metadata as YAML, and the decoded kernel descriptor
    Metadata,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let input = self.projection.open(&self.input)?;
        let mut out = output::stdout();
        let written = match self.format {
            Format::Text => {
                let mut groups = Groups::default();
                read::each_object(&input, &self.selection, Detail::Drawn, |object| {
                    groups.add(object, &mut out)
                })?;
                out.flush().and_then(|()| groups.finish(&input))
            }
            Format::Json => {
                let mut writer = json::Writer::new(out);
                let detail = if self.loads { Detail::Examined } else { Detail::Layout };
                let line = |picked: Picked| json::Line::new(&picked.kernel);
                read::each_digested(&input, &self.selection, detail, &line, |object| {
                    let Object { index, info, problem, entries, .. } = object;
                    writer.object_of_lines(index, &info, problem.as_ref(), entries)
                })?;
                writer.finish().and_then(|mut out| out.flush())
            }
            Format::Markdown => return export::markdown(&input, &self.selection, &self.base),
            Format::Svg => return export::svg(&input, &self.selection),
            Format::C => return export::source(&input, &self.selection, Language::C),
            Format::Rust => return export::source(&input, &self.selection, Language::Rust),
            Format::Python => return export::source(&input, &self.selection, Language::Python),
            Format::Metadata => {
                let text = |picked: Picked| picked.metadata;
                read::each_digested(&input, &self.selection, Detail::Metadata, &text, |object| {
                    let (index, target) = (object.index, plain::safe(object.target()));
                    let write = |text| write!(out, "# Code object {index}, {target}\n{text}");
                    object.entries.iter().try_for_each(write)
                })?;
                out.flush()
            }
        };
        written.map_err(Failure::Output)
    }
}

/// Gathers kernels by name and layout. Once they are too many to draw, it lists them as they come.
#[derive(Default)]
struct Groups {
    drawn: Vec<Group>,
    /// Hashes, since a library has hundreds of megabytes of names.
    listed: HashSet<u64>,
    hasher: RandomState,
}

struct Group {
    entry: Entry,
    targets: Vec<String>,
    members: Holders,
    line: String,
    findings: Vec<Finding>,
}

impl Groups {
    fn add(&mut self, mut object: Object, out: &mut impl Write) -> io::Result<()> {
        for entry in std::mem::take(&mut object.entries) {
            if !self.listed.is_empty() {
                if self.listed.insert(self.hasher.hash_one(identity(&entry))) {
                    out.write_all(list::line(&object, &entry).as_bytes())?;
                }
                continue;
            }
            let target = object.target().to_owned();
            let member = object.info.member.as_deref();
            let findings = check::findings(&entry.kernel);
            let is_alike = |group: &&mut Group| {
                identity(&group.entry) == identity(&entry) && group.findings == findings
            };
            match self.drawn.iter_mut().find(is_alike) {
                Some(group) => {
                    group.members.add(member);
                    if !group.targets.contains(&target) {
                        group.targets.push(target);
                    }
                }
                None => {
                    let line = list::line(&object, &entry);
                    let mut members = Holders::default();
                    members.add(member);
                    self.drawn.push(Group {
                        entry,
                        targets: vec![target],
                        members,
                        line,
                        findings,
                    });
                }
            }
            if self.drawn.len() > MOST_DRAWN {
                for group in self.drawn.drain(..) {
                    if self.listed.insert(self.hasher.hash_one(identity(&group.entry))) {
                        out.write_all(group.line.as_bytes())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn finish(self, input: &Input) -> io::Result<()> {
        if !self.listed.is_empty() {
            let count = self.listed.len();
            let ways = [
                "-k NAME        a name from the list, or part of one",
                "--target GFX   one GPU",
                "--object N     one code object, by the number in the first column",
                "--format json  gives every layout",
            ];
            let message =
                format!("{count} layouts are too many to draw. Narrow them to {MOST_DRAWN}:");
            output::note(&message, &ways.map(String::from));
        }
        let mut out = anstream::stdout().lock();
        for (place, Group { entry, targets, members, findings, .. }) in
            self.drawn.iter().enumerate()
        {
            let values =
                values::of_side(&input.side(entry.kernel.clone(), targets.first().cloned()));
            let page = text::with_values(&entry.kernel, &entry.demangled, targets, values.as_ref());
            write!(out, "{}", if place > 0 { "\n\n" } else { "" })?;
            if let Some(members) = members.summary() {
                writeln!(out, "In {}", plain::safe(&members))?;
            }
            write!(out, "{page}")?;
            if !findings.is_empty() {
                write!(out, "\n{}", findings::text(findings))?;
            }
            for target in targets {
                let side = input.side(entry.kernel.clone(), Some(target.clone()));
                if let Some(report) = side.report() {
                    write!(out, "\n{}", text::of_report(report, &side.kernel.layout))?;
                }
            }
        }
        out.flush()
    }
}

fn identity(entry: &Entry) -> (&str, &kernarg_core::Layout) {
    (&entry.kernel.name, &entry.kernel.layout)
}
